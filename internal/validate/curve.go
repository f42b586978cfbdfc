package validate

import (
	"encoding/csv"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// Curve is points in the order of X.
type Curve struct {
	X []float64 `json:"x"`
	Y []float64 `json:"y"`
}

// Plot is ours beside an experiment.
type Plot struct {
	Title    string `json:"title"`
	XLabel   string `json:"x_label"`
	YLabel   string `json:"y_label"`
	Ours     Curve  `json:"ours"`
	Measured Curve  `json:"measured"`
}

func (t *trial) plot(title, xLabel, yLabel string, ours, measured Curve) {
	t.Plots = append(t.Plots, Plot{title, xLabel, yLabel, ours, measured})
}

func (c *Curve) add(x, y float64) { c.X, c.Y = append(c.X, x), append(c.Y, y) }

func (c *Curve) end() float64 {
	if len(c.X) == 0 {
		return 0
	}
	return c.X[len(c.X)-1]
}

// at interpolates, and holds the end values beyond the ends.
func (c *Curve) at(x float64) float64 {
	i := min(max(sort.SearchFloat64s(c.X, x), 1), len(c.X)-1)
	return c.Y[i-1] + (c.Y[i]-c.Y[i-1])*num.Clamp((x-c.X[i-1])/(c.X[i]-c.X[i-1]), 0, 1)
}

// turningPoints returns the extreme of each swing after the first crossing of zero, by a parabola through three points.
func (c *Curve) turningPoints() (turns Curve) {
	for i, side := 1, -c.Y[0]; i+1 < len(c.Y); i++ {
		before, here, after := c.Y[i-1], c.Y[i], c.Y[i+1]
		if here*side > 0 && (here-before)*side > 0 && (here-after)*side >= 0 {
			turns.add(c.X[i]+(c.X[i+1]-c.X[i])*(before-after)/(2*(before-2*here+after)), here)
			side = -side
		}
	}
	return turns
}

// measurements reads two columns of a file in the data folder, up to an x. Without a folder it notes what was skipped.
func (t *trial) measurements(file, x, y string, until float64) (c Curve, found bool) {
	if t.data == nil {
		t.Skipped = append(t.Skipped, fmt.Sprintf("%s: the comparison with %s needs --data", t.name, file))
		return c, false
	}
	c, err := readCurve(must(fs.ReadFile(t.data, file)), x, y, until)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", file, err))
	}
	return c, true
}

// readRows takes the separator from the header, and passes over empty rows.
func readRows(file []byte) ([][]string, error) {
	text := emptyRows.ReplaceAllString(input.FileText(file), "")
	header, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = slices.MaxFunc([]rune(",;\t"), func(a, b rune) int { return strings.Count(header, string(a)) - strings.Count(header, string(b)) })
	return reader.ReadAll()
}

var emptyRows = regexp.MustCompile(`(?m)^[ \t,;]+$`)

func readCurve(text []byte, x, y string, until float64) (c Curve, err error) {
	rows, err := readRows(text)
	if err != nil {
		return c, err
	}
	if len(rows) < 3 {
		return c, fmt.Errorf("it has %d lines; it needs a header and at least two rows", len(rows))
	}
	for line, row := range rows[1:] {
		var point [2]float64
		for i, name := range [2]string{x, y} {
			column := slices.IndexFunc(rows[0], func(head string) bool { return strings.EqualFold(strings.TrimSpace(head), name) })
			if column < 0 {
				return c, fmt.Errorf("its header is %q; it needs a column %q, with commas, semicolons or tabs between", rows[0], name)
			}
			if point[i], err = strconv.ParseFloat(strings.TrimSpace(row[column]), 64); err != nil || !num.Finite(point[i]) {
				return c, fmt.Errorf("%s is %q in row %d; it must be a number", name, row[column], line+1)
			}
		}
		if line > 0 && point[0] <= c.end() {
			return c, fmt.Errorf("%s is %g in row %d; it must rise from row to row", x, point[0], line+1)
		}
		if c.add(point[0], point[1]); point[0] >= until {
			return c, nil
		}
	}
	return c, fmt.Errorf("%s ends at %g; it must reach %g", x, c.end(), until)
}
