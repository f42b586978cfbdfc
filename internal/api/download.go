package api

import (
	"bufio"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"time"

	"worldsim/internal/format/input"
)

// download is a reply that is streamed as a file.
type download struct {
	media, name string
	write       func(io.Writer) error
}

// Schema is that of any bytes.
func (download) Schema(input.Schemas) input.Schema { return input.Schema{} }

// downloading sends its headers with its first bytes, so that an early failure can still be an error reply.
type downloading struct {
	*call
	download
	hasBegun bool
}

func (d *downloading) Write(data []byte) (int, error) {
	if header := d.writer.Header(); !d.hasBegun {
		d.hasBegun = true
		header.Set("Content-Type", d.media)
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
		addWarningHeaders(header, d.Warnings.List())
	}
	if err := d.context().Err(); err != nil {
		return 0, err
	}
	_ = http.NewResponseController(d.writer).SetWriteDeadline(time.Now().Add(writeTimeout)) // the write would fail too
	return d.writer.Write(data)
}

// send breaks the connection if a file fails half way, so that no client takes a part for the whole.
func (c *call) send(file download) error {
	d := &downloading{call: c, download: file}
	out := bufio.NewWriterSize(d, 256<<10)
	err := file.write(out)
	if err == nil {
		err = out.Flush()
	}
	if err != nil && d.hasBegun {
		slog.Warn("a download was cut short", "path", c.request.URL.Path, "error", err)
		panic(http.ErrAbortHandler)
	}
	return err
}
