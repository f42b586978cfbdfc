package world

// or returns an optional field, or a fallback.
func or[T any](field *T, fallback T) T {
	if field != nil {
		return *field
	}
	return fallback
}

// unless returns a pointer to a value, or nil if it is the default.
func unless[T comparable](value, fallback T) *T {
	if value == fallback {
		return nil
	}
	return &value
}
