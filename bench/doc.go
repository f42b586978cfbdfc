// Package bench holds the benchmarks behind docs/performance.md. Run them on an idle machine:
//
//	go test ./bench -bench .
package bench
