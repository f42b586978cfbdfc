package validate

import (
	"reflect"
	"strings"
	"testing"

	"worldsim/internal/format/saved"
)

func TestMeasurementsAsSpreadsheetsSaveThem(t *testing.T) {
	var want Curve
	want.add(0, 1.5)
	want.add(1, 2)
	for _, separator := range []string{",", ";", "\t"} {
		for name, form := range saved.Forms(strings.ReplaceAll("\nT,h\n0, 1.5\n \n,\n1,2\n", ",", separator)) {
			if got, err := readCurve([]byte(form), "t", "h", 1); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("with %q and %s: %v, %v", separator, name, got, err)
			}
		}
	}
}
