package validate

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
)

// martinMoyce releases a column a wide and 2a high. The points are from figure 3 of Martin and Moyce,
// Phil. Trans. R. Soc. A 244 (1952) 312, for a = 1.125 and 2.25 inches, as digitised by the PySPH developers.
func martinMoyce(t *trial) {
	const a = 0.3
	w := t.world(`{"dt": 0.005, "bounds": {"min": [0, 0, 0], "max": [2, 0.8, 0.12]}, "systems": {"fluid": {"h": 0.0195, "c": 25, "visc_alpha": 0.04}}}`,
		`{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [%v, %v, 0.12]}`, a, 2*a)
	var ours Curve
	for water := w.FluidSettings(); ours.end() < 4.1; run(w, 1) {
		front := 0.0
		for _, p := range w.Particles() {
			front = max(front, float64(p.Pos.X))
		}
		ours.add(now(w)*math.Sqrt(2*g/a), (front+water.Pitch()/2)/a)
	}
	measured := Curve{
		X: []float64{0.832, 0.849, 1.212, 1.219, 1.602, 1.997, 2.283, 2.547, 2.950, 3.345, 3.598, 3.905},
		Y: []float64{1.217, 1.245, 1.443, 1.474, 1.884, 2.292, 2.689, 2.995, 3.728, 4.134, 4.528, 4.999},
	}
	mean := 0.0
	for i, x := range measured.X {
		mean += math.Abs(ours.at(x)/measured.Y[i]-1) / float64(len(measured.X))
	}
	t.check("mean error of the front, T ≤ 4", 100*mean, 8, "%")
	t.plot("Martin and Moyce: the front", "t·√(2g/a)", "x/a", ours, measured)
}

// kleefsman is the dam break against a box of Kleefsman et al., J. Comput. Phys. 206 (2005) 363.
// Their z is our y.
func kleefsman(t *trial) {
	const arrival, arrivalPressure = 0.393, 500
	duration := 2.5
	if t.data == nil {
		duration = 0.5
	}
	w := t.world(`{"dt": 0.005, "bounds": {"min": [0, 0, 0], "max": [3.22, 2, 1]}, "systems": {"fluid": {"h": 0.026, "c": 25, "visc_alpha": 0.002, "max_particles": 90000}}}`,
		`{"type": "spawn_box", "motion": "static", "pos": [0.744, 0.0805, 0.5], "half_extents": [0.0805, 0.0805, 0.2015]},
		 {"type": "spawn_fluid_box", "min": [1.992, 0, 0], "max": [3.22, 0.55, 1]}`)
	names := []string{"h_x0.496", "h_x0.992", "h_x1.488", "h_x2.638", "P1", "P3"}
	ours := make([]Curve, len(names))
	for ; now(w) < duration; run(w, 1) {
		readings := w.SurfaceHeights(num.V(0.496, 0, 0.5), num.V(0.992, 0, 0.5), num.V(1.488, 0, 0.5), num.V(2.638, 0, 0.5))
		for _, water := range w.ProbeWater(num.V(0.8245, 0.021, 0.4745), num.V(0.8245, 0.101, 0.4745)) {
			readings = append(readings, water.Pressure)
		}
		for i, reading := range readings {
			ours[i].add(now(w), reading)
		}
	}
	first := slices.IndexFunc(ours[4].Y, func(pressure float64) bool { return pressure > arrivalPressure })
	t.percent("arrival at the box against 0.393 s", ours[4].X[first], arrival, 10)
	for i, name := range names {
		measured, found := t.measurements("kleefsman_2005_gauges.csv", "t", name, duration)
		if !found {
			return
		}
		title, unit := fmt.Sprintf("height at x = %s m", name[min(3, len(name)):]), "m"
		if name[0] == 'P' {
			title, unit = "pressure "+name, "Pa"
		}
		var wrong, signal float64
		for j, time := range ours[i].X {
			want := measured.at(time)
			wrong, signal = wrong+math.Abs(ours[i].Y[j]-want), signal+math.Abs(want)
		}
		t.check(title+": mean error, of the mean", 100*wrong/signal, 50, "%")
		t.plot("Kleefsman: "+title, "s", unit, ours[i], measured)
	}
}

// kramer drops a half-sunk ball from 0.3 of its diameter, as in Kramer et al., Energies 14 (2021) 269.
// Our tank is small, so the run ends before the waves come back.
func kramer(t *trial) {
	const drop, naturalPeriod, depth = 0.09, 0.7561, 0.48
	w := t.world(`{"dt": 0.01, "gravity": [0, -9.82, 0], "bounds": {"min": [-1.05, 0, -1.05], "max": [1.05, 1, 1.05]},
		"systems": {"fluid": {"h": 0.039, "c": 22, "rho0": 998.2, "visc_alpha": 0.01, "max_particles": 90000}}}`,
		`{"type": "spawn_sphere", "radius": 0.15, "mass": 7.056, "pos": [0, %v, 0]},
		 {"type": "spawn_fluid_box", "min": [-1.05, 0, -1.05], "max": [1.05, %v, 1.05]}`, depth+drop, depth)
	hold := `{"type": "set_body", "target": {"body": 0}, "pos": [0, %v, 0], "vel": [0, 0, 0]}`
	surface := depth
	for range 40 { // while the water settles under its own weight
		run(w, 1)
		surface = meanSurface(w, num.V(0.6, 0, 0), num.V(-0.6, 0, 0.1), num.V(0.1, 0, 0.6), num.V(0, 0, -0.6))
		apply(w, hold, surface+drop)
	}
	var ours Curve
	for start := now(w); ours.end() < 1.8; run(w, 1) {
		ours.add((now(w)-start)/naturalPeriod, (w.Bodies()[0].Pos.Y-surface)/drop)
	}
	peaks := Curve{X: []float64{0.526, 1.034, 1.553}, Y: []float64{-0.848, 0.640, -0.457}}
	found := ours.turningPoints()
	t.percent("period, from the first trough to the second", found.X[2]-found.X[0], peaks.X[2]-peaks.X[0], 5)
	t.percent("the first trough", found.Y[0], peaks.Y[0], 35)
	t.percent("the first crest", found.Y[1], peaks.Y[1], 35)
	if record, found := t.measurements("kramer_2021_sphere_heave_0.3D.csv", "t_over_Te0", "z_over_H0", ours.end()); found {
		peaks = record
	}
	t.plot("Kramer: a floating sphere", "t/0.7561 s", "height/drop", ours, peaks)
}
