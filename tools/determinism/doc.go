// Package determinism pins the hash of one scene. Its test runs wherever the kernel does, and
// check.sh runs it for each processor and build that must give the same bits.
package determinism
