package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

// ErrorReply is the body of every failure.
type ErrorReply struct {
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

const notReady, shuttingDown = "not_ready", "shutting_down"

// statusClientLeft is nginx's. It is only ever seen in logs and metrics.
const statusClientLeft = 499

// statusOf returns the HTTP status of an error code.
func statusOf(code string) int {
	switch code {
	case "unauthorized":
		return http.StatusUnauthorized
	case "forbidden":
		return http.StatusForbidden
	case "not_found", "world_not_found", "snapshot_not_found", "env_not_found", cluster.NoSuchNode:
		return http.StatusNotFound
	case "method_not_allowed":
		return http.StatusMethodNotAllowed
	case world.Halted, world.TickFailed, world.Moved, task.Failed, host.Archived, host.LockedOut, host.IDTaken, cluster.Unfit:
		return http.StatusConflict
	case host.Elsewhere:
		return http.StatusMisdirectedRequest
	case store.KeyReused:
		return http.StatusUnprocessableEntity
	case host.OverQuota, host.TooManyWorlds:
		return http.StatusTooManyRequests
	case "cancelled":
		return statusClientLeft
	case "internal", store.Damaged:
		return http.StatusInternalServerError
	case host.OutOfMemory, store.Unavailable, host.Unreachable, notReady, shuttingDown:
		return http.StatusServiceUnavailable
	case store.Full:
		return http.StatusInsufficientStorage
	}
	return http.StatusBadRequest
}

var errBodyTooLarge = input.Errorf(world.LimitExceeded, "the body is larger than the limit of %d bytes", maxBodyBytes)

func writeError(w http.ResponseWriter, err error) {
	var reply ErrorReply
	refusal, isRefusal := errors.AsType[*input.Error](err)
	switch {
	case errors.Is(err, context.Canceled): // the client has gone
		reply.Error.Code, reply.Error.Message = "cancelled", "the request was cancelled"
	case !isRefusal:
		slog.Error("request failed", "error", err)
		reply.Error.Code, reply.Error.Message = "internal", err.Error()
	case refusal.Code == "":
		reply.Error.Code, reply.Error.Message = "bad_request", refusal.Message
	default:
		reply.Error.Code, reply.Error.Message = refusal.Code, refusal.Message
	}
	status := statusOf(reply.Error.Code)
	if errors.Is(err, errBodyTooLarge) {
		status = http.StatusRequestEntityTooLarge
	}
	mayPass := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || status == http.StatusInsufficientStorage
	if mayPass && w.Header().Get("Retry-After") == "" {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, status, reply, nil)
}

// readRefusal is the reverse of writeError.
func readRefusal(body io.Reader) error {
	var reply ErrorReply
	if err := json.NewDecoder(body).Decode(&reply); err != nil {
		return err
	}
	return &input.Error{Code: reply.Error.Code, Message: reply.Error.Message}
}

func writeJSON(w http.ResponseWriter, status int, reply any, warnings []string) {
	body, err := json.Marshal(reply)
	if err != nil {
		writeError(w, err)
		return
	}
	writeBody(w, status, "application/json; charset=utf-8", append(WithWarnings(body, warnings), '\n'))
}

// raw is a reply that is not JSON. Its warnings go in headers, escaped as in a URL's path.
type raw []byte

const warningHeader = "Worldsim-Warning"

// Schema is that of any bytes.
func (raw) Schema(input.Schemas) input.Schema { return input.Schema{} }

func addWarningHeaders(header http.Header, warnings []string) {
	const mostHeaders = 20 // some clients refuse a reply with over 100
	if len(warnings) > mostHeaders {
		warnings = append(warnings[:mostHeaders:mostHeaders], "and more warnings")
	}
	for _, warning := range warnings {
		header.Add(warningHeader, url.PathEscape(warning))
	}
}

func writeBody(w http.ResponseWriter, status int, media string, body []byte) {
	w.Header().Set("Content-Type", media)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	// If either of these fails the client has gone, and there is nobody left to tell.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// WithWarnings returns a JSON object with a warnings key added, if there are any.
func WithWarnings(object []byte, warnings []string) []byte {
	if len(warnings) == 0 {
		return object
	}
	list, _ := json.Marshal(warnings) // strings always encode
	open := object[: len(object)-1 : len(object)-1]
	return append(append(append(open, `,"warnings":`...), list...), '}')
}
