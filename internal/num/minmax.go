//go:build !wasm

package num

// Min32 is min for hot loops. Which of two zeros it returns, and what it makes of a NaN, depends on the processor.
func Min32(a, b float32) float32 { return min(a, b) }

// Max32 is max, as Min32 is min.
func Max32(a, b float32) float32 { return max(a, b) }
