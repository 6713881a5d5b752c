package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"delta/app/client"
)

const shellHelp = `Type a goal, such as: sort ~/Downloads by type
  undo [RUN]     take back the latest changes, or those of one run
  history        list the latest runs
  approvals      list the questions that wait
  approve [ID]   approve this conversation's last question, or another
  deny [ID]      refuse it
  help           show this
  quit           leave; so do exit and Ctrl+D
Ctrl+C stops the goal that is running.`

func (a *app) shellCommand() *cobra.Command {
	s := &shell{app: a}
	cmd := &cobra.Command{
		Use: "shell", Short: "Hold a conversation, a goal a line", Long: shellHelp, Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return s.loop(cmd.Context()) },
	}
	s.flags.addTo(cmd)
	cmd.Flags().BoolVarP(&s.resume, "continue", "c", false, "go on with the latest conversation")
	return cmd
}

// shell is one conversation. A line that fails is reported, and the next is read.
type shell struct {
	*app
	flags        runFlags
	resume       bool
	conversation string
	// question is the one that the last goal left waiting.
	question string
}

func (s *shell) loop(ctx context.Context) error {
	if s.terminal {
		fmt.Fprintln(s.Err, "Delta", s.Version+". Type a goal, or help.")
	}
	for {
		line, err := s.read(ctx)
		if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
			return nil
		} else if err != nil {
			return err
		}
		word, id := parseShellLine(line)
		if word == "quit" || word == "exit" {
			return nil
		}
		if line != "" {
			_ = s.conclude(s.do(ctx, line, word, id))
		}
	}
}

func (s *shell) read(ctx context.Context) (string, error) {
	if !s.terminal {
		return s.input.next(ctx)
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	fmt.Fprint(s.Err, "delta> ")
	line, err := s.input.next(ctx)
	if err != nil {
		fmt.Fprintln(s.Err)
	}
	return line, err
}

// parseShellLine finds a lone word, or a word and an id. So "undo" may be a
// command, while "undo my last commit" is a goal.
func parseShellLine(line string) (word, id string) {
	fields := strings.Fields(strings.ToLower(line))
	switch {
	case len(fields) == 1:
		return strings.TrimPrefix(fields[0], "/"), ""
	case len(fields) == 2 && uuid.Validate(fields[1]) == nil:
		return strings.TrimPrefix(fields[0], "/"), fields[1]
	}
	return "", ""
}

func (s *shell) do(ctx context.Context, line, word, id string) error {
	switch word {
	case "help", "?":
		return s.say(map[string]string{"help": shellHelp}, "%s", shellHelp)
	case "undo":
		return s.undo(ctx, id)
	case "history":
		return s.history(ctx, usualHistory)
	case "approvals":
		return s.approvals(ctx)
	case "approve", "deny":
		if id == "" {
			id = s.question
		}
		if id == "" {
			return errors.New("the last goal left no question; `approvals` lists those that wait")
		}
		return s.remember(s.answer(ctx, id, client.Answer{Approve: word == "approve"}))
	}
	goal := client.Goal{Goal: line, Conversation: s.conversation, Continue: s.resume && s.conversation == ""}
	result, err := s.ask(ctx, s.flags, goal)
	if result.Conversation != "" {
		s.conversation = result.Conversation
	}
	return s.remember(result, err)
}

func (s *shell) remember(result client.Result, err error) error {
	s.question = ""
	if result.Question != nil {
		s.question = result.Question.ID
	}
	return err
}
