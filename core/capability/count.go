package capability

import (
	"context"
	"strconv"

	"delta/core/proposal"
)

// count includes what a listing leaves out, so that a folder that holds only a
// secret, or can't be read, is never taken for an empty one.
func count(ctx context.Context, s *Session, args []string) (Result, error) {
	dir, err := s.look(ctx, proposal.FSList, args[0], true)
	if err != nil {
		return Result{}, err
	}
	entries, err := s.Stage.List(dir)
	if err != nil {
		s.Skip(err.Error())
		return Result{}, nil
	}
	return Result{Kind: JSON, Text: strconv.Itoa(len(entries))}, nil
}
