package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func expectCall(t *testing.T, code int, want string, args ...string) (stdout string) {
	t.Helper()
	got, stdout, stderr := call(t, args...)
	if got != code || !strings.Contains(stdout+stderr, want) {
		t.Errorf("worldsim %s: exit %d, %s%s; want %d and %q", args, got, stdout, stderr, code, want)
	}
	return stdout
}

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReplayChecksAndDiffNamesWhereRunsPart(t *testing.T) {
	p := startServer(t, "--data", t.TempDir())
	w := p.create(`{}`)
	p.ok("POST "+w+"/step", dropBall)
	other := "/v1/worlds/" + p.ok("POST "+w+"/fork", "").ID
	hash := p.ok("POST "+w+"/step", `{"ticks": 20}`).State.Hash
	p.ok("POST "+other+"/step", `{"ticks": 30, "events": [{"type": "apply_impulse", "target": {"body": 0}, "impulse": [0, 0, 1], "tick": 12}]}`)
	a, b := save(t, "a.wsim", p.text("GET "+w+"/export", "")), save(t, "b.wsim", p.text("GET "+other+"/export", ""))
	expectCall(t, 0, `"to":25,"hash":"`+hash, "replay", a, "--json")
	expectCall(t, 0, "the same from tick 0 to 25", "diff", a, a)
	expectCall(t, 1, "tick 13: rigid.pz[0] is 0 in the first", "diff", a, b)
}

func TestRunWritesWhatAServerWould(t *testing.T) {
	folder := t.TempDir()
	table, archive := filepath.Join(folder, "a.csv"), filepath.Join(folder, "a.wsim")
	scene := save(t, "a.wdl", `{"history": {}, "events": [{"type": "spawn_sphere", "pos": [0, 2, 0], "radius": 0.1}]}`)
	hash := briefOf(expectCall(t, 0, "", "run", scene, "--ticks", "40", "--json", "--output", table)).Hash
	expectCall(t, 0, hash, "run", scene, "--ticks", "40", "--output", archive)
	expectCall(t, 0, "ticks 0 to 40", "replay", archive)
	rows, _ := os.ReadFile(table)
	content, _ := os.ReadFile(archive)
	p := startServer(t, "--memory")
	w := "/v1/worlds/" + p.ok("POST /v1/worlds/import", string(content)).ID
	if served := p.text("GET "+w+"/history/bodies?format=csv", ""); p.ok("GET "+w, "").Hash != hash || served != string(rows) || strings.Count(served, "\n") != 41 {
		t.Errorf("the file has\n%s and the server\n%s", rows, served)
	}
}

func TestBackupOfALiveServerRestoresWhole(t *testing.T) {
	p := startServer(t, "--data", t.TempDir())
	w := p.create(`{"history": {}}`)
	p.ok("POST "+w+"/step", dropBall)
	p.ok("POST "+w+"/snapshots", "")
	p.ok("POST "+w+"/fork", "")
	file, data := filepath.Join(t.TempDir(), "all.wsim"), t.TempDir()
	expectCall(t, 0, "saved", "backup", file, "--url", p.url)
	content, _ := os.ReadFile(file)
	expectCall(t, 1, "cut short", "restore", save(t, "part.wsim", string(content[:len(content)-2000])), "--data", data)
	expectCall(t, 0, "restored 2 worlds", "restore", file, "--data", data)
	expectCall(t, 1, "already has 2 worlds", "restore", file, "--data", data)
	restored := startServer(t, "--data", data)
	for _, path := range []string{"/v1/worlds", w + "/log", w + "/snapshots", w + "/history/bodies", w + "/state?at_tick=2"} {
		if was, is := p.text("GET "+path, ""), restored.text("GET "+path, ""); was != is {
			t.Errorf("%s was\n%s and is\n%s", path, was, is)
		}
	}
	restored.interrupt()
}

func TestAClassGetsLinksThatWorkOverTLS(t *testing.T) {
	donor := httptest.NewTLSServer(http.NotFoundHandler()) // for its certificate, which is valid for loopback
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	encoded := func(kind string, der []byte) string {
		return save(t, "pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	file := filepath.Join(t.TempDir(), "tokens.json")
	var class struct{ Tokens []minted }
	text := expectCall(t, 0, "student-30", "tokens", "student", "--count", "30", "--role", "admin", "--confined", "--tokens", file, "--json")
	if err := errors.Join(err, json.Unmarshal([]byte(text), &class)); err != nil {
		t.Fatal(err)
	}
	p := startServer(t, "--memory", "--tokens", file, "--tls-cert", encoded("CERTIFICATE", donor.Certificate().Raw), "--tls-key", encoded("PRIVATE KEY", key))
	p.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: donor.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}}
	for _, student := range class.Tokens {
		_, token, _ := strings.Cut(student.Link, "/viewer/#token=")
		p.text("POST /v1/worlds", `{"auto_start": false}`, "Authorization", "Bearer "+token)
		if seen := briefOf(p.text("GET /v1/worlds?token="+token, "")).Worlds; len(seen) != 1 {
			t.Errorf("%s sees %d worlds", student.Actor, len(seen))
		}
	}
	if _, err := p.send("GET /v1/worlds", ""); err == nil || !strings.HasPrefix(p.url, "https://") {
		t.Errorf("%s let a stranger in", p.url)
	}
}
