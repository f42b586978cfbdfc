package api

import "worldsim/internal/format/input"

// A browser goes without races and metrics, for the size of wazero and Prometheus.
type (
	racing  struct{}
	metrics struct{}
)

func raceRoutes() []route { return nil }

func newMetrics(*Server) metrics { return metrics{} }

func (metrics) observe(*route, int, float64) {}

func getMetrics(*call) (any, error) {
	return nil, input.Errorf("not_found", "a browser keeps no metrics")
}
