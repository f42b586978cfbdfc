package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// gauges are what must stay flat. A gauge may rise by its slack, from the second quarter of a run to the last.
var gauges = [...]struct {
	name, metric string // the disk has no metric
	unit, slack  float64
	isReleased   bool // back where it began, once all is deleted
}{
	{"heap MB", "go_memstats_next_gc_bytes", 2e6, 4, false}, // the collector aims at twice the live heap
	{"resident MB", "process_resident_memory_bytes", 1e6, 24, false},
	{"goroutines", "go_goroutines", 1, 8, true},
	{"open files", "process_open_fds", 1, 8, false},
	{"streams", "worldsim_streams", 1, 1, true},
	{"chunks", "worldsim_store_chunks", 1, 200, true},
	{"disk MB", "", 1e6, 8, false},
}

type sample [len(gauges)]float64

func measure(c *client, data string) (s sample) {
	metrics := c.do("GET /metrics", "")
	for i, g := range gauges {
		if g.metric == "" {
			s[i] = bytesIn(data) / g.unit
			continue
		}
		line := regexp.MustCompile(`(?m)^` + g.metric + ` (.+)$`).FindSubmatch(metrics)
		if line == nil {
			c.fail(g.metric, errors.New("not among the server's metrics"))
			continue
		}
		value, err := strconv.ParseFloat(string(line[1]), 64)
		c.fail(g.metric, err)
		s[i] = value / g.unit
	}
	return s
}

func bytesIn(folder string) (total float64) {
	_ = filepath.Walk(folder, func(_ string, file fs.FileInfo, err error) error { // files come and go meanwhile
		if err == nil && !file.IsDir() {
			total += float64(file.Size())
		}
		return nil
	})
	return total
}

func median(samples []sample) (middle sample) {
	for i := range gauges {
		values := make([]float64, len(samples))
		for j, s := range samples {
			values[j] = s[i]
		}
		slices.Sort(values)
		middle[i] = values[len(values)/2]
	}
	return middle
}

func printHeading() {
	fmt.Printf("%-14s", "minute")
	for _, g := range gauges {
		fmt.Printf("%13s", g.name)
	}
	fmt.Println()
}

func (s sample) print(label string) {
	fmt.Printf("%-14s", label)
	for _, value := range s {
		fmt.Printf("%13.1f", value)
	}
	fmt.Println()
}

func checkTrend(samples []sample) (err error) {
	n := len(samples)
	if n < 4 {
		return fmt.Errorf("only %d rounds were run; a trend needs 4", n)
	}
	early, late := median(samples[n/4:n/2]), median(samples[3*n/4:])
	early.print("second quarter")
	late.print("last quarter")
	for i, g := range gauges {
		if late[i] > early[i]+g.slack {
			err = errors.Join(err, fmt.Errorf("%s rose from %.1f to %.1f; it may rise by %g", g.name, early[i], late[i], g.slack))
		}
	}
	return err
}

// checkRelease gives the store's sweep some time.
func checkRelease(c *client, data string, idle sample) (err error) {
	var emptied sample
	for start := time.Now(); ; time.Sleep(time.Second) {
		http.DefaultClient.CloseIdleConnections()
		emptied, err = measure(c, data), nil
		for i, g := range gauges {
			if g.isReleased && emptied[i] > idle[i] {
				err = errors.Join(err, fmt.Errorf("%s: %g are left once all is deleted, and there were %g at the start", g.name, emptied[i], idle[i]))
			}
		}
		if err == nil || time.Since(start) > patience {
			break
		}
	}
	idle.print("at the start")
	emptied.print("all deleted")
	return errors.Join(c.err, err)
}
