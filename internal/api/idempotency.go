package api

import (
	"container/list"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
)

// The replies that are kept for repeats. Beyond them, and after a restart, each world has its own receipts.
const keptReplyBytes, maxKeyBytes = 64 << 20, 255

// recorder passes a reply on, and notes its status, and its body if it is to be kept.
type recorder struct {
	http.ResponseWriter
	status int
	keeps  bool
	body   []byte
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(data []byte) (int, error) {
	if r.keeps {
		r.body = append(r.body, data...)
	}
	return r.ResponseWriter.Write(data)
}

type keptReply struct {
	origin store.Origin
	done   chan struct{} // closed once the rest is set, or it is dropped
	status int
	header http.Header
	body   []byte
}

func (k *keptReply) size() int { return 1024 + len(k.body) }

// replies is the newest replies to requests with keys, and the requests that are under way.
type replies struct {
	mu    sync.Mutex
	byKey map[store.Request]*keptReply
	order list.List
	bytes int
}

// claim returns an earlier request with the same key, or else takes its place.
func (r *replies) claim(origin store.Origin) (kept *keptReply, isFirst bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := origin.Request()
	if isFirst = r.byKey[key] == nil; isFirst {
		r.byKey[key] = &keptReply{origin: origin, done: make(chan struct{})}
	}
	return r.byKey[key], isFirst
}

// settle keeps a reply, unless it says to try again, or that the key is another request's.
func (r *replies) settle(kept *keptReply, sent *recorder) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer close(kept.done)
	passing := []int{0, http.StatusMisdirectedRequest, http.StatusUnprocessableEntity, http.StatusTooManyRequests}
	if slices.Contains(passing, sent.status) || sent.status >= statusClientLeft {
		delete(r.byKey, kept.origin.Request())
		return
	}
	kept.status, kept.header, kept.body = sent.status, sent.Header().Clone(), sent.body
	kept.header.Del("Access-Control-Allow-Origin")
	r.order.PushBack(kept)
	for r.bytes += kept.size(); r.bytes > keptReplyBytes && r.order.Len() > 1; {
		oldest := r.order.Remove(r.order.Front()).(*keptReply)
		delete(r.byKey, oldest.origin.Request())
		r.bytes -= oldest.size()
	}
}

// readKey tells a request from others by all of it, or by its length if its body is streamed.
func (c *call) readKey() error {
	key := c.request.Header.Get("Idempotency-Key")
	if key == "" || c.route.action == "" {
		return nil
	}
	if len(key) > maxKeyBytes {
		return input.Errorf("bad_request", "Idempotency-Key has %d bytes; it must have from 1 to %d", len(key), maxKeyBytes)
	}
	body, err := fmt.Append(nil, c.request.ContentLength), error(nil)
	if c.route.requestMedia != archiveMedia {
		body, err = c.readBody()
	}
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%s %s\n", c.request.Method, c.request.URL.RequestURI()) // a hash takes every write
	digest.Write(body)
	c.caller.Key, c.caller.Digest = strings.ToValidUTF8(key, "?"), hex.EncodeToString(digest.Sum(nil)[:12])
	return err
}

// once calls answer unless a request with the same key has been answered. If one is under way, it waits for that.
func (c *call) once(answer func()) error {
	for c.caller.Key != "" {
		kept, isFirst := c.replies.claim(c.caller.Origin)
		if c.writer.keeps = isFirst; isFirst {
			defer func() { c.writer.keeps = false }()
			defer c.replies.settle(kept, c.writer)
			break
		}
		if err := c.caller.Repeats(kept.origin); err != nil {
			return err
		}
		select {
		case <-kept.done:
		case <-c.context().Done():
			return c.context().Err()
		}
		if kept.status != 0 {
			maps.Copy(c.writer.Header(), kept.header)
			writeBody(c.writer, kept.status, kept.header.Get("Content-Type"), kept.body)
			return nil
		}
	}
	answer()
	return nil
}
