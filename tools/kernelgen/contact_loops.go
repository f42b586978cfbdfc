package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The vector twins of the loops in internal/sim/rigid/batch.go. They hold no arithmetic.

const (
	batchParams  = "points *pointLanes, movers *mover, stride int, pass *pass, count int"
	trailerBytes = 96
	spillBytes   = 48 * vectorBytes
	// Where the fields of a batch's trailer lie in it.
	readsAt, writesAt, firstAt, countAt = 0, 32, 64, 68
	// facePasses is the most times that the points of a face are solved while they disagree.
	facePasses = 8
)

// batchLoop emits a function that runs over batches.
type batchLoop struct {
	*build.Context
	bases                  map[*record]reg.Register
	points, movers, stride reg.Register
}

func writeBatchLoop(c *build.Context, name string, body func(l *batchLoop)) {
	batch := declare(c, name, "points, movers *byte, stride int, pass *byte, count int")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	pair := c.GP64()
	l := &batchLoop{c, map[*record]reg.Register{batchRecord: batch, pointRecord: c.GP64(), pairRecord: pair, passRecord: load("pass")}, load("points"), load("movers"), load("stride")}
	left := load("count")
	c.LEAQ(c.AllocLocal(pairRecord.offset("")+spillBytes+vectorBytes).Offset(31), pair)
	c.ANDQ(operand.I32(-32), pair)
	c.Label("batch")
	l.prefetch(left)
	body(l)
	c.ADDQ(operand.U32(batchRecord.offset("")+trailerBytes), batch)
	c.DECQ(left)
	c.JNZ(operand.LabelRef("batch"))
	c.VZEROUPPER()
	c.RET()
}

// prefetch asks for what later batches need, since a large pile does not fit in the cache.
func (l *batchLoop) prefetch(left reg.Register) {
	const lineBytes, ahead = 64, 2
	size, row := batchRecord.offset("")+trailerBytes, l.GP64()
	l.CMPQ(left, operand.U8(ahead))
	l.JLE(operand.LabelRef("fetched"))
	for at := 0; at < size; at += lineBytes {
		l.PREFETCHT0(operand.Mem{Base: l.bases[batchRecord], Disp: 2*ahead*size + at})
	}
	l.MOVLQSX(l.at(batchRecord, "", ahead*size+firstAt), row)
	l.IMUL3Q(operand.U32(pointRecord.offset("")), row, row)
	for at := 0; at < pointRecord.offset(""); at += lineBytes {
		l.PREFETCHT0(operand.Mem{Base: l.points, Index: row, Scale: 1, Disp: at})
	}
	for mover := range 8 {
		l.MOVLQSX(l.at(batchRecord, "", ahead*size+readsAt+4*mover), row)
		l.IMULQ(l.stride, row)
		l.PREFETCHT0(operand.Mem{Base: l.movers, Index: row, Scale: 1})
		l.PREFETCHT0(operand.Mem{Base: l.movers, Index: row, Scale: 1, Disp: lineBytes})
	}
	l.Label("fetched")
}

func (l *batchLoop) at(r *record, path string, more int) operand.Mem {
	return operand.Mem{Base: l.bases[r], Disp: r.offset(path) + more}
}

func (l *batchLoop) run(k *kernel) {
	if k.writeRoutineAVX2(l.Context, l.bases, l.at(pairRecord, "", 0)) > spillBytes {
		panic(k.name + " spills too much")
	}
}

func (l *batchLoop) eachPoint(k *kernel) {
	point, left, size := l.bases[pointRecord], l.GP64(), operand.U32(pointRecord.offset(""))
	l.MOVLQSX(l.at(batchRecord, "", firstAt), point)
	l.IMUL3Q(size, point, point)
	l.ADDQ(l.points, point)
	l.MOVLQSX(l.at(batchRecord, "", countAt), left)
	l.Label("point")
	l.run(k)
	l.ADDQ(size, point)
	l.DECQ(left)
	l.JNZ(operand.LabelRef("point"))
}

// rows returns the addresses of one side's four movers. An index of −1 gives a place that nothing reads.
func (l *batchLoop) rows(list, side int) (rows [4]reg.Register) {
	for lane := range rows {
		rows[lane] = l.GP64()
		l.MOVLQSX(l.at(batchRecord, "", list+16*side+4*lane), rows[lane])
		l.IMULQ(l.stride, rows[lane])
		if list == writesAt {
			nowhere := l.GP64()
			l.LEAQ(l.at(pairRecord, "", 0), nowhere)
			l.TESTQ(rows[lane], rows[lane])
			l.LEAQ(operand.Mem{Base: l.movers, Index: rows[lane], Scale: 1}, rows[lane])
			l.CMOVQLT(nowhere, rows[lane])
		} else {
			l.ADDQ(l.movers, rows[lane])
		}
	}
	return rows
}

// gather turns the first numbers of each mover into lanes, two at a time.
func (l *batchLoop) gather(numbers int) {
	for side, first := range []string{"velA", "velB"} {
		rows := l.rows(readsAt, side)
		for n := 0; n < numbers; n += 2 {
			for lane, half := range []reg.VecPhysical{reg.Y0, reg.Y1} {
				l.VMOVUPD(operand.Mem{Base: rows[lane], Disp: 8 * n}, half.AsX())
				l.VINSERTF128(operand.U8(1), operand.Mem{Base: rows[lane+2], Disp: 8 * n}, half, half)
			}
			l.VUNPCKLPD(reg.Y1, reg.Y0, reg.Y2)
			l.VUNPCKHPD(reg.Y1, reg.Y0, reg.Y3)
			l.VMOVUPD(reg.Y2, l.at(pairRecord, first, vectorBytes*n))
			l.VMOVUPD(reg.Y3, l.at(pairRecord, first, vectorBytes*(n+1)))
		}
	}
}

// scatter writes back each mover's velocity and spin.
func (l *batchLoop) scatter() {
	for side, first := range []string{"velA", "velB"} {
		rows := l.rows(writesAt, side)
		for n := 0; n < 6; n += 2 {
			l.VMOVUPD(l.at(pairRecord, first, vectorBytes*n), reg.Y0)
			l.VUNPCKLPD(l.at(pairRecord, first, vectorBytes*(n+1)), reg.Y0, reg.Y2)
			l.VUNPCKHPD(l.at(pairRecord, first, vectorBytes*(n+1)), reg.Y0, reg.Y3)
			for lane, half := range []reg.VecPhysical{reg.Y2, reg.Y3} {
				l.VMOVUPD(half.AsX(), operand.Mem{Base: rows[lane], Disp: 8 * n})
				l.VEXTRACTF128(operand.U8(1), half, operand.Mem{Base: rows[lane+2], Disp: 8 * n})
			}
		}
	}
}

func (l *batchLoop) solve(gripping bool) {
	const lessThan = 1
	l.gather(12)
	l.run(openRoutine())
	passes, restless := l.GP64(), l.GP32()
	l.MOVQ(operand.U32(facePasses), passes)
	l.Label("again")
	l.VXORPD(reg.Y0, reg.Y0, reg.Y0)
	l.VMOVUPD(reg.Y0, l.at(pairRecord, "unrest", 0))
	l.eachPoint(solveRoutine(gripping))
	l.CMPL(l.at(batchRecord, "", countAt), operand.U8(1))
	l.JEQ(operand.LabelRef("agreed"))
	l.VXORPD(reg.Y0, reg.Y0, reg.Y0)
	l.VCMPPD(operand.U8(lessThan), l.at(pairRecord, "unrest", 0), reg.Y0, reg.Y0)
	l.VMOVMSKPD(reg.Y0, restless)
	l.TESTL(restless, restless)
	l.JEQ(operand.LabelRef("agreed"))
	l.DECQ(passes)
	l.JNZ(operand.LabelRef("again"))
	l.Label("agreed")
	l.scatter()
}

// writeContactKernels emits both twins, and returns the signatures of the assembly functions.
func writeContactKernels(c *build.Context, portable *source) (functions []string) {
	portable.line("// facePasses is the most times that the points of a face are solved while they disagree.\nconst facePasses = %d\n", facePasses)
	for _, r := range contactRecords {
		r.writeType(portable)
	}
	for _, k := range []*kernel{weighRoutine(), warmRoutine(), openRoutine(), solveRoutine(true), solveRoutine(false)} {
		k.writeRoutine(portable, contactRecords)
	}
	for _, loop := range []struct {
		name string
		body func(l *batchLoop)
	}{
		{"weighAVX2", func(l *batchLoop) { l.eachPoint(weighRoutine()) }},
		{"warmAVX2", func(l *batchLoop) { l.gather(6); l.eachPoint(warmRoutine()); l.scatter() }},
		{"solveAVX2", func(l *batchLoop) { l.solve(true) }},
		{"pressAVX2", func(l *batchLoop) { l.solve(false) }},
	} {
		writeBatchLoop(c, loop.name, loop.body)
		functions = append(functions, fmt.Sprintf("func %s(k *batch, %s)", loop.name, batchParams))
	}
	return functions
}
