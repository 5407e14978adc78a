package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// maxStream allows for the few hundred bytes in which a server wraps each token.
const maxStream = 128 << 20

// endOfStream is the last event of chat completions. Gateways add it to other formats.
const endOfStream = "[DONE]"

var errNoMessage = errors.New("it has no message")

// A collector puts one reply together.
type collector interface {
	// add takes the data of the next event or, if isBody is set, the whole body that a
	// server sends if it does not stream.
	add(data []byte, isBody bool) (piece, error)
	// complete reports whether the server has said that a streamed reply is complete.
	complete() bool
	// reply returns what has come so far. It has its usage beside an error too.
	reply() (reply, error)
}

// A piece is what one event added to a reply.
type piece struct {
	thought, written int  // bytes
	last             bool // no event follows
}

// A receiver reads one response.
type receiver struct {
	format    format
	collector collector
	progress  func(activity string)

	bare   []byte // the reply, if it came in one piece
	events int
	ended  bool // endOfStream has come
	size   int  // bytes that the model has thought and written
	shown  string
}

// receive makes a request for a reply. Beside an error, the reply has the usage that
// the server reported, and the size of what had come.
func (r *Reviewer) receive(ctx context.Context, path string, body object, progress func(activity string)) (reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	response, err := r.send(ctx, path, body)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()

	heard := func() {}
	// Only Anthropic's API sends pings. On the others, a model that reasons unseen or
	// writes a long tool call may rightly send nothing until the pass's timeout.
	if _, pings := r.format.(messages); pings {
		silence := cmp.Or(r.declared.Timeout, spec.DefaultTimeout) / 3
		watch := time.AfterFunc(silence, func() { cancel(fmt.Errorf("the server sent nothing for %s", silence)) })
		defer watch.Stop()
		heard = func() { watch.Reset(silence) }
	}
	in := &receiver{format: r.format, collector: r.format.collector(), progress: progress}
	err = in.read(&watchedReader{Reader: response.Body, heard: heard})
	if err != nil && ctx.Err() != nil {
		err = brokeOff(context.Cause(ctx))
	}
	return in.reply(err)
}

// A watchedReader says when a stream is alive, and ends one that is too long.
type watchedReader struct {
	io.Reader

	heard func()
	size  int
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.heard()
	if w.size += n; w.size > maxStream {
		return n, tooLarge(maxStream)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = brokeOff(err)
	}
	return n, err
}

func (in *receiver) read(body io.Reader) error {
	_, jsonLines := in.format.(ollama)
	for e, err := range events(body, jsonLines) {
		if err != nil {
			return err
		}
		if e.bare && in.events == 0 {
			in.bare, in.size = e.data, len(e.data)
			continue
		}
		if last, err := in.add(e); last || err != nil {
			return err
		}
	}
	return nil
}

func (in *receiver) add(e event) (last bool, err error) {
	in.events++
	if in.ended = string(e.data) == endOfStream; in.ended {
		return true, nil
	}
	p, err := in.collector.add(e.data, false)
	in.size += p.thought + p.written
	_, described := errors.AsType[*statusError](err)
	switch fault := faultIn(e.data); {
	case fault != nil:
		return true, fault.asError()
	case described:
		return true, err
	case err != nil && e.bare: // a line of JSON that was cut
		return true, brokeOff(io.ErrUnexpectedEOF)
	case err != nil:
		return true, notOfThisAPI(err)
	case in.size > maxResponse:
		return true, tooLarge(maxResponse)
	case p.written > 0:
		in.show("writing")
	case p.thought > 0:
		in.show("thinking")
	}
	return p.last, nil
}

func (in *receiver) show(activity string) {
	const step = 100
	if tokens := in.size / reviewers.BytesPerToken / step * step; tokens > 0 {
		activity = fmt.Sprintf("%s, about %d tokens", activity, tokens)
	}
	if activity != in.shown {
		in.shown = activity
		in.progress(activity)
	}
}

// reply decodes what has come, given the failure that ended the reading, if any.
func (in *receiver) reply(failure error) (reply, error) {
	if in.bare == nil && in.events == 0 {
		return reply{broken: true}, cmp.Or(failure, notOfThisAPI(errors.New("it has no events")))
	}
	_, isChat := in.format.(chat) // which may end without giving a reason
	complete := in.collector.complete() || isChat && in.ended
	var unreadable error
	if in.bare != nil {
		_, unreadable = in.collector.add(in.bare, true)
		complete = json.Valid(in.bare)
	}
	r, err := in.collector.reply()
	err = cmp.Or(unreadable, err)
	if fault := faultIn(in.bare); fault != nil {
		err = fault.asError()
	}
	if _, described := errors.AsType[*statusError](err); err != nil && !described {
		err = notOfThisAPI(err)
	}
	e, ok := errors.AsType[*statusError](failure)
	switch disconnected := failure == nil || ok && e.status == 0; {
	case !disconnected:
		r.size, r.broken, err = in.size, true, failure
	case !complete: // the model was at work, even if it showed nothing of its reasoning
		r.size, r.broken, err = max(1, in.size), true, cmp.Or(failure, brokeOff(io.ErrUnexpectedEOF))
	case err == nil:
		r.size = max(1, in.size)
	case in.bare == nil:
		r.size = in.size
	}
	return r, err
}

func brokeOff(cause error) error {
	return &statusError{message: "the response broke off: " + cause.Error()}
}

func notOfThisAPI(cause error) error {
	return &statusError{message: "the response is cut off, or not of this API: " + cause.Error()}
}
