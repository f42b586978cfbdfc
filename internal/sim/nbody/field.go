package nbody

import "worldsim/internal/num"

const (
	chunkSize = 64
	// Assembly cannot be preempted, so each call is kept to milliseconds even at a million masses.
	callSize = 2 * attractLanes
	// leastSoftening2 keeps the pull of a mass on itself at zero, and not NaN.
	leastSoftening2 = 1e-120
)

// field is the gravity at every mass, in the columns that the kernel wants.
type field struct {
	attractArgs
	n        int // the masses it was computed for
	settings Settings
	simd     bool
	tree     tree
}

func (f *field) update(run *num.Runner, masses []Mass, settings *Settings) {
	f.n, f.settings, f.simd = len(masses), *settings, run.Pool.SIMD()
	f.softening2 = max(settings.Softening*settings.Softening, leastSoftening2)
	f.resize(f.n)
	if settings.Tree {
		f.tree.build(f, masses)
		run.Run(num.Chunks(len(f.tree.groups), groupsPerChunk), &f.tree)
		return
	}
	for i := range masses {
		f.set(i, &masses[i])
	}
	run.Run(num.Chunks(f.n, chunkSize), f)
}

func (k *attractArgs) resize(n int) {
	for _, column := range [...]*[]float64{&k.x, &k.y, &k.z, &k.gm, &k.ax, &k.ay, &k.az} {
		*column = num.Resize(*column, n+attractLanes)
		clear(*column)
	}
}

func (f *field) set(i int, m *Mass) {
	f.x[i], f.y[i], f.z[i], f.gm[i] = m.Pos.X, m.Pos.Y, m.Pos.Z, f.settings.G*m.Mass
}

func (f *field) position(i int32) num.Vec3 { return num.V(f.x[i], f.y[i], f.z[i]) }

// RunChunk sums the pull of every mass on one chunk of them.
func (f *field) RunChunk(chunk int) {
	args := f.attractArgs
	for first, end := num.ChunkRange(chunk, f.n, chunkSize); first < end; first += callSize {
		args.ax, args.ay, args.az = f.ax[first:], f.ay[first:], f.az[first:]
		attract(f.simd, &args, first, min(callSize, end-first), f.n)
	}
}
