package main

// The contact solver's arithmetic. A lane is one manifold between bodies a and b, whose normal n
// points from a to b. Forces act on b, and their opposites on a.

var (
	batchRecord = &record{"batch", "b", "is four manifolds with as many points each, and no moving body in common.", []recordField{
		{"normal", 3, ""}, {"tangent", 3, ""}, {"friction", 1, ""}, {"invMassA", 1, ""}, {"invMassB", 1, ""},
		{"diagonalA", 3, "of the inverse inertia"}, {"mixedA", 3, "its yz, zx and xy"}, {"diagonalB", 3, ""}, {"mixedB", 3, ""},
	}, `reads [8]int32 // the movers a, then the movers b
		writes [8]int32 // the same, or −1 for those that the solver does not move
		first, count int32 // its points
		used int32 // lanes; the rest are zeros
		_ [5]int32
`}
	pointRecord = &record{"pointLanes", "p", "is one point of each manifold of a batch.", []recordField{
		{"armA", 3, "m, from each centre"}, {"armB", 3, ""}, {"gap", 1, "m, at the start of the step"},
		{"normalMass", 1, "kg"}, {"tangentMass", 1, "kg"}, {"coupling", 3, "the slip that a unit impulse along the normal causes"},
		{"push", 1, "N"}, {"grip", 3, "N, of friction"}, {"meanPush", 1, "N, over the step"},
	}, ""}
	// The first eight fields are those of two movers, in their order.
	pairRecord = &record{"pairLanes", "s", "is the bodies of a batch while it is solved.", []recordField{
		{"velA", 3, ""}, {"spinA", 3, ""}, {"shiftA", 3, ""}, {"turnA", 3, ""}, {"velB", 3, ""}, {"spinB", 3, ""}, {"shiftB", 3, ""}, {"turnB", 3, ""},
		{"opening", 1, "m along the normal since the step began"}, {"tiltA", 3, "n × turn"}, {"tiltB", 3, ""},
		{"unrest", 1, "above zero if a point's speed changed by over pass.agreed"},
	}, ""}
	passRecord = &record{"pass", "k", "is the numbers of one pass over the contacts, the same in every lane.", []recordField{
		{"h", 1, "s"}, {"perH", 1, ""}, {"biasRate", 1, "of the spring"}, {"massScale", 1, ""}, {"keep", 1, "1 − its leak"}, {"deepestBias", 1, "m/s"},
		{"eager", 1, "1 if a point that is apart and idle may start to push, or else 0"}, {"share", 1, "of the step, towards meanPush"},
		{"agreed", 1, "m/s"}, {"zero", 1, ""}, {"one", 1, ""}, {"tiny", 1, ""},
	}, ""}
	contactRecords = []*record{batchRecord, pointRecord, pairRecord, passRecord}
)

// routine has shorthands for the four records.
type routine struct{ *kernel }

func newRoutine(name, doc string) routine {
	return routine{&kernel{name: name, doc: doc, float: "float64"}}
}

func (r routine) pass(name string) *value  { return r.field(passRecord, name) }
func (r routine) point(name string) *value { return r.field(pointRecord, name) }
func (r routine) normal() vector           { return r.fieldVector(batchRecord, "normal") }
func (r routine) arm(side string) vector   { return r.fieldVector(pointRecord, "arm"+side) }

// spinFrom returns I⁻¹·(arm × impulse) for one side.
func (r routine) spinFrom(side string, impulse vector) (spin vector) {
	moment := r.arm(side).cross(impulse)
	diagonal, mixed := r.fieldVector(batchRecord, "diagonal"+side), r.fieldVector(batchRecord, "mixed"+side)
	for i := range spin {
		j, k := (i+1)%3, (i+2)%3
		spin[i] = diagonal[i].mul(moment[i]).add(mixed[k].mul(moment[j]).add(mixed[j].mul(moment[k])))
	}
	return spin
}

func (r routine) apply(impulse vector) {
	for _, side := range []string{"A", "B"} {
		combine := map[string]func(*value, *value) *value{"A": (*value).sub, "B": (*value).add}[side]
		spin, invMass := r.spinFrom(side, impulse), r.field(batchRecord, "invMass"+side)
		r.update(pairRecord, "spin"+side, func(old *value, axis int) *value { return combine(old, spin[axis]) })
		r.update(pairRecord, "vel"+side, func(old *value, axis int) *value { return combine(old, impulse[axis].mul(invMass)) })
	}
}

// weighRoutine finds a point's masses. One mass for both tangents keeps sliding friction opposite to the slip.
func weighRoutine() *kernel {
	r := newRoutine("weighPoint", "finds how a point's speed answers an impulse")
	linear := r.field(batchRecord, "invMassA").add(r.field(batchRecord, "invMassB"))
	turning := func(direction vector) vector {
		return r.spinFrom("A", direction).cross(r.arm("A")).add(r.spinFrom("B", direction).cross(r.arm("B")))
	}
	massFrom := func(softness *value) *value { return r.pass("one").div(linear.add(softness).above(r.pass("tiny"))) }
	response := turning(r.normal())
	along := response.dot(r.normal())
	r.store(pointRecord, "normalMass", massFrom(along))
	r.storeVector(pointRecord, "coupling", response.sub(r.normal().scale(along)))
	u := r.fieldVector(batchRecord, "tangent")
	first := turning(u).dot(u)
	w := r.normal().cross(u)
	r.store(pointRecord, "tangentMass", massFrom(first.above(turning(w).dot(w))))
	return r.kernel
}

func warmRoutine() *kernel {
	r := newRoutine("warmPoint", "applies a point's force for a time h")
	r.apply(r.normal().scale(r.point("push")).add(r.fieldVector(pointRecord, "grip")).scale(r.pass("h")))
	return r.kernel
}

// openRoutine lets each point follow its gap to first order in the turn. Turning the point with
// the body instead would lift it off the ground under a rolling ball.
func openRoutine() *kernel {
	r := newRoutine("openManifold", "finds how far the bodies have moved along the normal")
	r.store(pairRecord, "opening", r.fieldVector(pairRecord, "shiftB").sub(r.fieldVector(pairRecord, "shiftA")).dot(r.normal()))
	for _, side := range []string{"A", "B"} {
		r.storeVector(pairRecord, "tilt"+side, r.normal().cross(r.fieldVector(pairRecord, "turn"+side)))
	}
	return r.kernel
}

// solveRoutine is one Gauss-Seidel step. With u the speed apart and m the point's mass, a point that
// overlaps is a spring, and one that is apart may close its gap and no more:
//
//	F ← keep·F − (m/h)·massScale·(u + biasRate·gap)   or   F ← F − (m/h)·(u + gap/h)
//
// Friction then stops the slip, as far as Coulomb's cone allows.
func solveRoutine(gripping bool) *kernel {
	r := newRoutine("solvePoint", "improves a point's force")
	if !gripping {
		r = newRoutine("pressPoint", "improves a point's normal force alone")
	}
	zero, before, mass := r.pass("zero"), r.point("push"), r.point("normalMass")
	tilt := func(side string) *value { return r.fieldVector(pairRecord, "tilt"+side).dot(r.arm(side)) }
	gap := r.point("gap").add(r.field(pairRecord, "opening")).add(tilt("B").sub(tilt("A")))
	bias := zero.ifLess(gap, gap.mul(r.pass("perH")), gap.mul(r.pass("biasRate")).above(r.pass("deepestBias")))
	// Slowing an idle point while relaxing would rob the next substep's impact of its speed.
	willing := zero.ifLess(before.add(r.pass("eager")), r.pass("one"), zero)
	gain := zero.ifLess(gap, willing, r.pass("massScale")).mul(mass.mul(r.pass("perH")))
	start := zero.ifLess(gap, before, before.mul(r.pass("keep"))).sub(gain.mul(bias))

	velocity := func(side string) vector {
		return r.fieldVector(pairRecord, "spin"+side).cross(r.arm(side)).add(r.fieldVector(pairRecord, "vel"+side))
	}
	relative := velocity("B").sub(velocity("A"))
	apart := relative.dot(r.normal())
	push := start.sub(gain.mul(apart)).above(zero)
	pressed := push.sub(before).mul(r.pass("h"))
	r.store(pointRecord, "push", push)
	r.store(pointRecord, "meanPush", r.point("meanPush").add(push.mul(r.pass("share"))))
	unrest := pressed.above(zero.sub(pressed)).sub(mass.mul(r.pass("agreed")))
	r.store(pairRecord, "unrest", unrest.above(r.field(pairRecord, "unrest")))

	if !gripping {
		r.apply(r.normal().scale(pressed))
		return r.kernel
	}

	slip := relative.sub(r.normal().scale(apart)).add(r.fieldVector(pointRecord, "coupling").scale(pressed))
	held := r.fieldVector(pointRecord, "grip")
	wanted := held.sub(slip.scale(r.point("tangentMass").mul(r.pass("perH"))))
	share := push.mul(r.field(batchRecord, "friction")).div(wanted.dot(wanted).add(r.pass("tiny")).sqrt()).below(r.pass("one"))
	grip := wanted.scale(share)
	impulse := grip.sub(held).scale(r.pass("h")).add(r.normal().scale(pressed))
	r.storeVector(pointRecord, "grip", grip)
	r.apply(impulse)
	return r.kernel
}
