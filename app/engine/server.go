package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"delta/app/config"
	"delta/core/text"
)

const (
	// loadPatience covers a large model on a slow disk.
	loadPatience = 5 * time.Minute
	endPatience  = 10 * time.Second
	firstPause   = 2 * time.Second
	longestPause = time.Minute
)

// Server is this process's hold on the llama-server of one Spec. It is safe for concurrent use.
type Server struct {
	site   site
	keeper string
	now    func() time.Time
	// finding admits one caller at a time to find.
	finding chan struct{}

	mu    sync.Mutex
	users int
	lease *flock.Flock
	// idle, if not nil, is the timer that gives the lease up.
	idle    *time.Timer
	retired bool
	// key is that of the server last found ready under this lease.
	key string
	// failures counts crashes and failed starts since the last answer. Until retry, failure stands.
	failures int
	failure  error
	retry    time.Time
}

// New starts nothing. keeper is the path of the delta binary.
func New(folder config.Folder, keeper string, spec Spec, now func() time.Time) *Server {
	return &Server{site: siteOf(folder, spec), keeper: keeper, now: now, finding: make(chan struct{}, 1)}
}

// Spec is the one given to New.
func (s *Server) Spec() Spec { return s.site.spec }

// Transport carries requests to the server, whatever host they name.
func (s *Server) Transport() http.RoundTripper { return s.site.transport() }

// Hold keeps the server, once it runs, in memory until release is called and then
// for idle more. An idle of zero means until Close.
func (s *Server) Hold(idle time.Duration) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
	s.stopTimer()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch s.users--; {
		case s.users > 0:
		case s.retired || s.key == "": // one that never got ready is not worth its memory
			s.letGo()
		case idle > 0:
			s.letGoAfter(idle)
		}
	}
}

func (s *Server) letGoAfter(idle time.Duration) {
	var timer *time.Timer
	timer = time.AfterFunc(idle, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.idle == timer { // else it was stopped too late
			slog.Info("the local model is idle")
			s.letGo()
		}
	})
	s.idle = timer
}

func (s *Server) stopTimer() {
	if s.idle != nil {
		s.idle.Stop()
		s.idle = nil
	}
}

func (s *Server) letGo() {
	s.stopTimer()
	if s.lease != nil {
		_ = s.lease.Close() // the lock goes with the file in any case
	}
	s.lease, s.key = nil, ""
}

// Ready returns the key of a server that answers, and starts one if need be. The
// key is new with each start. The caller must have a Hold.
func (s *Server) Ready(ctx context.Context) (key string, err error) {
	select {
	case s.finding <- struct{}{}:
		defer func() { <-s.finding }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	limited, cancel := context.WithTimeoutCause(ctx, loadPatience, errors.New("it was not ready after 5 minutes"))
	defer cancel()
	key, err = s.find(limited)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.key = key; err == nil || errors.Is(err, s.failure) {
		return key, err
	}
	s.fail("did not start", err.Error())
	return "", s.failure
}

func (s *Server) find(ctx context.Context) (string, error) {
	if err := s.takeLease(ctx); err != nil {
		return "", err
	}
	turn := flock.New(s.site.turn())
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, pollEvery); err != nil {
		return "", err
	}
	if key, err := s.site.await(ctx); key != "" || err != nil {
		return key, err
	}
	if err := s.mayStart(); err != nil {
		return "", err
	}
	start := time.Now()
	if err := s.site.launch(s.keeper); err != nil {
		return "", err
	}
	key, err := s.site.await(ctx)
	if key == "" && err == nil {
		return "", errors.New(s.site.lastWords())
	} else if err == nil {
		slog.Info("the local model is loaded", "model", ModelName(s.site.spec.Model), "window", s.site.spec.Window, "ms", time.Since(start).Milliseconds())
	}
	return key, err
}

func (s *Server) takeLease(ctx context.Context) error {
	if err := s.site.create(); err != nil {
		return err
	}
	lease := flock.New(s.site.leases())
	if _, err := lease.TryRLockContext(ctx, pollEvery); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lease != nil { // it is taken anew each time, in case its file was removed
		_ = s.lease.Close()
	}
	s.lease = lease
	return nil
}

// mayStart is asked when no server lives. It fails during the pause after a failure.
func (s *Server) mayStart() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.key != "" {
		s.key = ""
		if s.fail("keeps crashing", s.site.lastWords()); s.failures == 1 {
			return nil // one crash may be chance
		}
	}
	if s.now().Before(s.retry) {
		return s.failure
	}
	return nil
}

func (s *Server) fail(did, why string) {
	pause := min(firstPause<<min(s.failures, 8), longestPause)
	s.failures++
	s.retry = s.now().Add(pause)
	s.failure = fmt.Errorf("the local model %s (%s); see %s and try again in %s, or run `delta setup` for another model",
		did, why, text.Path(s.site.log), text.Count(int(pause.Seconds()), "second"))
	slog.Warn("llama-server failed", "cause", why, "failures", s.failures)
}

// Answered notes that the server works, so that earlier failures no longer count.
func (s *Server) Answered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures, s.retry = 0, time.Time{}
}

// Close gives the server up as soon as nothing holds it. If that is now, and no
// other process wants it, Close waits until it has ended.
func (s *Server) Close() {
	s.mu.Lock()
	if s.retired = true; s.users == 0 {
		s.letGo()
	}
	s.mu.Unlock()
	for start := time.Now(); s.site.alive() && !s.site.leased() && time.Since(start) < endPatience; {
		time.Sleep(pollEvery)
	}
}
