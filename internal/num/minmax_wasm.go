package num

// Min32 compares, as VMINPS does: on wasm, Go's min of floats is a call, which would double the cost of water.
func Min32(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

// Max32 compares, as VMAXPS does.
func Max32(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
