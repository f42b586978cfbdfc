// Package checks holds tests of the source itself: which way imports point, which names are public,
// and the rules that keep the kernel's bits the same on every processor.
package checks
