package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// TestMain lets a test run this binary as the program, in a process that it can kill.
func TestMain(m *testing.M) {
	if os.Getenv("WORLDSIM_TEST_AS_PROGRAM") != "" {
		if os.Getenv("WORLDSIM_TEST_AS_NEXT_RELEASE") != "" {
			numerics++
		}
		main()
	}
	m.Run()
}

type process struct {
	*testing.T
	url    string
	cmd    *exec.Cmd
	client *http.Client
	wait   func() error
	errors bytes.Buffer
	// patience is how long text rides out 503s, as a client of a cluster would through an election.
	patience time.Duration
}

// tryToServe returns a process with no url if it did not start.
func tryToServe(t *testing.T, flags ...string) *process { return tryToRun(t, "serve", nil, flags) }

func tryToRun(t *testing.T, command string, environment, flags []string) *process {
	p := &process{T: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
	p.cmd = exec.Command(os.Args[0], append([]string{command, "--port", "0", "--exit-with-stdin"}, flags...)...)
	p.cmd.Env, p.cmd.Stderr, p.wait = slices.Concat(os.Environ(), environment, []string{"WORLDSIM_TEST_AS_PROGRAM=1"}), &p.errors, sync.OnceValue(p.cmd.Wait)
	_, _ = p.cmd.StdinPipe()
	banner, _ := p.cmd.StdoutPipe()
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	for lines := bufio.NewScanner(banner); p.url == "" && lines.Scan(); {
		_, address, _ := strings.Cut(lines.Text(), "API ")
		p.url = strings.TrimSuffix(strings.TrimSpace(address), "/v1/worlds")
	}
	if p.url == "" {
		_ = p.wait()
	}
	return p
}

func startServer(t *testing.T, flags ...string) *process {
	t.Helper()
	p := tryToServe(t, flags...)
	if p.url == "" {
		t.Fatalf("it did not start: %s", &p.errors)
	}
	return p
}

func (p *process) kill() { _, _ = p.cmd.Process.Kill(), p.wait() }

func (p *process) interrupt() {
	if _ = p.cmd.Process.Signal(os.Interrupt); p.wait() != nil {
		p.Fatalf("it did not stop cleanly: %v %s", p.wait(), &p.errors)
	}
}

// send returns an error for anything but a success.
func (p *process) send(call, body string, headers ...string) (string, error) {
	method, path, _ := strings.Cut(call, " ")
	request, _ := http.NewRequest(method, p.url+path, strings.NewReader(body))
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := p.client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		err = refusal(fmt.Sprintf("%s: %d %s", call, response.StatusCode, text))
	}
	return string(text), err
}

type refusal string

func (r refusal) Error() string { return string(r) }

func (p *process) text(call, body string, headers ...string) string {
	p.Helper()
	if p.patience > 0 {
		headers = append([]string{"Idempotency-Key", rand.Text()}, headers...)
	}
	text, err := p.send(call, body, headers...)
	for start := time.Now(); strings.Contains(fmt.Sprint(err), ": 503 ") && time.Since(start) < p.patience; time.Sleep(50 * time.Millisecond) {
		text, err = p.send(call, body, headers...)
	}
	if err != nil {
		p.Fatal(err)
	}
	return text
}

// brief is the parts of replies that these tests read.
type brief struct {
	ID, Hash, Damaged, Node string
	Tick, Bodies, Fluid     int
	State                   *brief
	Worlds                  []brief
}

func briefOf(text string) (b brief) {
	_ = json.Unmarshal([]byte(text), &b)
	return b
}

func (p *process) ok(call, body string) brief {
	p.Helper()
	return briefOf(p.text(call, body))
}

func (p *process) create(config string) string {
	p.Helper()
	return "/v1/worlds/" + p.ok("POST /v1/worlds", `{"auto_start": false, "config": `+config+`}`).ID
}

const dropBall = `{"ticks": 5, "events": [{"type": "spawn_sphere", "pos": [0, 2, 0], "radius": 0.1}]}`
