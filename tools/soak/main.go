// Command soak keeps a real server under a changing load, and fails if what the server holds grows.
//
//	go build -o /tmp/worldsim ./cmd/worldsim && go run ./tools/soak --minutes 30 /tmp/worldsim
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"regexp"
	"time"
)

const (
	roundTime  = 500 * time.Millisecond
	sampleRows = 30
)

func main() {
	log.SetFlags(0)
	minutes := flag.Float64("minutes", 30, "how long to run; the first quarter fills the caches, and should be 5 or more")
	flag.Parse()
	if flag.NArg() != 1 || !(*minutes >= 1 && *minutes <= 1e5) {
		log.Fatal("usage: soak [--minutes N] BINARY, with N from 1 to 100000")
	}
	if err := run(flag.Arg(0), time.Duration(*minutes*float64(time.Minute))); err != nil {
		log.Fatal(err)
	}
}

func run(binary string, length time.Duration) (err error) {
	data, err := os.MkdirTemp("", "soak")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data)) }()
	url, stop, err := serve(binary, data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()

	c := &client{url: url}
	start, idle, l := time.Now(), measure(c, data), newLoad(c)
	var samples []sample
	printHeading()
	for rows, shown := 0, 0; c.err == nil && time.Since(start) < length; {
		next := time.After(roundTime)
		l.round()
		samples = append(samples, measure(c, data))
		if elapsed := time.Since(start); int(elapsed*sampleRows/length) > rows {
			median(samples[shown:]).print(fmt.Sprintf("%.1f", elapsed.Minutes()))
			rows, shown = int(elapsed*sampleRows/length), len(samples)
		}
		<-next
	}
	l.clear()
	if c.err != nil {
		return c.err
	}
	fmt.Printf("%d requests, %d worlds, %d streams, %d environments\n", c.requests, l.rounds*worldsPerRound, l.streamCount, l.rounds)
	return errors.Join(checkTrend(samples), checkRelease(c, data, idle))
}

// serve starts a server that ends with this process. Its worlds keep little of their past, so that they soon forget.
func serve(binary, data string) (url string, stop func() error, err error) {
	server := exec.Command(binary, "serve", "--port", "0", "--data", data, "--retain", "1", "--threads", "1", "--log-level", "warn", "--exit-with-stdin")
	server.Stderr = os.Stderr
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		return "", nil, err
	}
	stop = func() error { return errors.Join(in.Close(), server.Wait()) }
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if url = address.FindString(lines.Text()); url != "" {
			return url, stop, nil
		}
	}
	return "", nil, errors.Join(fmt.Errorf("%s gave no address: %w", binary, io.EOF), stop())
}
