package main

// pairKernel sums what neighbours do to a water particle. With d = x_j − x_i, r = |d|,
// a = max(2h − r, 0) and b = max(2h − 2r, 0), the cubic spline is
//
//	W = (2a³ − b³)/(8πh⁶),  −W′ = 3(a² − b²)/(4πh⁶)
//
// and −W′ is held at its peak below r = 2h/3. The constant factors are left to the caller.
func pairKernel() *kernel {
	k := &kernel{name: "pairs", float: "float32", loop: overList,
		doc: "sums the SPH terms of the listed particles on each lane particle"}
	zero, support := k.constant(0), k.param("support")

	d := readVector(k.item, "").sub(readVector(k.lane, ""))
	r2 := d.dot(d)
	k.cutoff(r2, k.param("cutoff2"))
	r := r2.sqrt()
	// The floor takes the force to zero for coincident particles, and for a particle itself.
	invR2 := k.constant(1).div(r2.max(k.param("floor2")))
	parting := readVector(k.item, "v").sub(readVector(k.lane, "v")).dot(d)

	a := support.sub(r).max(zero)
	b := a.sub(r).max(zero)
	a2, b2 := a.mul(a), b.mul(b)
	k.output("weight", a2.mul(a.add(a)).sub(b2.mul(b)))
	slope := r.ifLess(k.param("peakAt"), k.param("peakSlope"), a2.sub(b2))
	f := slope.mul(r.mul(invR2)) // −W′/r

	// (ρ_j − ρ_i)/ρ_j = 1 − ρ_i/ρ_j, which is exactly zero for equal densities in this form.
	invRhoI, invRhoJ := k.lane("invRho"), k.item("invRho")
	diffusion := k.param("diffusion").div(invRhoI).mul(invRhoI.sub(invRhoJ))
	k.output("rate", diffusion.sub(parting).mul(f))

	// Monaghan's viscosity acts as a pressure between approaching particles.
	viscous := parting.min(zero).mul(invR2).mul(k.param("viscosity"))
	pressure := k.item("p").add(k.lane("p")).sub(viscous)
	k.outputScaled("push", d, pressure.mul(invRhoJ).mul(f))
	return k
}

// gravityKernel sums Plummer-softened attraction: a_i = Σ Gm_j·d/(|d|² + ε²)^(3/2).
func gravityKernel() *kernel {
	k := &kernel{name: "attract", float: "float64", loop: overAll,
		doc: "sums the pull of masses 0 to items − 1 on each lane mass"}
	d := readVector(k.item, "").sub(readVector(k.lane, ""))
	r2 := d.dot(d).add(k.param("softening2"))
	k.outputScaled("a", d, k.item("gm").div(r2.mul(r2.sqrt())))
	return k
}

// diffusionKernel is one explicit step of the heat equation. It sums flows across faces, so
// what one cell gains its neighbour loses, and a uniform field stays exactly uniform.
func diffusionKernel() *kernel {
	k := &kernel{name: "conduct", float: "float64", loop: noLoop,
		doc: "computes each cell's next temperature from its six neighbours"}
	t := k.lane("centre")
	flow := func(side string) *value { return k.lane(side).sub(t).mul(k.lane(side + "Gain")) }
	alongX := flow("left").add(flow("right"))
	alongY := flow("below").add(flow("above"))
	alongZ := flow("back").add(flow("front"))
	k.output("next", t.add(alongX.add(alongY).add(alongZ)))
	return k
}
