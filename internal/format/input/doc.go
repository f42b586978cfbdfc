// Package input reads what users write, as JSON or in a file as YAML, into tagged structs, with
// errors that name the field, the value and what is allowed. The same tags give the OpenAPI schema.
//
//	json      the key
//	alias     another key for it
//	required  "true" if it must be present; null counts as absent
//	default   the value when absent, as JSON, or bare for a string
//	range     an interval such as "[0, 1]" or "(0, 10)"; for a vector, of each component; for a
//	          list or a string, of its length
//	clamp     "true" to hold a number to its range, with a warning, and not refuse it
//	limit     the largest magnitude accepted, clamped or not
//	enum      the words allowed
//	lenient   "true" to fall back on the default, with a warning, when the type is wrong
//	code      the error code for anything wrong in or under the field
//	doc       what it means, with its unit
package input
