package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"delta/app/client"
)

func (a *app) auditCommand() *cobra.Command {
	var limit int
	list := &cobra.Command{
		Use: "list", Short: "List the newest entries, oldest first", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := a.client.Audit(cmd.Context(), limit)
			if err != nil {
				return err
			}
			return a.report(entries, func(w io.Writer) { table(w, entries, "The ledger is empty.", entryRow) })
		},
	}
	limitFlag(list, &limit, 50, "entries")
	return group("audit", "Read and check the ledger", list,
		&cobra.Command{
			Use: "export", Short: "Print the whole ledger as JSON Lines, oldest first", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				w := bufio.NewWriter(a.Out)
				err := a.client.Export(cmd.Context(), func(e client.Entry) error { return writeJSON(w, e) })
				if unwritten := w.Flush(); unwritten != nil {
					return fmt.Errorf("the export is not complete: %w", unwritten)
				}
				return err
			},
		},
		&cobra.Command{
			Use: "verify [FILE]", Short: "Check the ledger, or an export of it; - is standard input", Args: takes(0, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				report, err := a.verify(cmd.Context(), args)
				if err != nil {
					return err
				}
				if err := a.say(report, "%s", verdict(report)); err != nil || report.Valid {
					return err
				}
				return failed
			},
		})
}

func (a *app) verify(ctx context.Context, args []string) (client.Report, error) {
	switch {
	case len(args) == 0:
		return a.client.Verify(ctx)
	case args[0] == "-":
		return client.VerifyExport(a.In)
	}
	file, err := os.Open(args[0])
	if err != nil {
		return client.Report{}, unreadable(err)
	}
	defer file.Close()
	report, err := client.VerifyExport(file)
	return report, unreadable(err)
}

// unreadable words a failure to read a file that the command line named.
func unreadable(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("the file %s can't be read (%w); check its name", client.Path(failure.Path), failure.Err)
	}
	return err
}

func verdict(report client.Report) string {
	bad := report.FirstBad
	switch {
	case bad == nil && report.Entries == 0:
		return "There are no entries to check."
	case bad == nil:
		return fmt.Sprintf("The ledger is intact through entry %d, whose hash is %s.", report.Entries, report.Head)
	case bad.Seq == 0 && bad.Line > 0:
		return fmt.Sprintf("The ledger is broken at line %d: %s.", bad.Line, client.Line(bad.Problem))
	}
	where := "id " + client.Line(bad.ID)
	if bad.Line > 0 {
		where += ", line " + strconv.Itoa(bad.Line)
	}
	return fmt.Sprintf("The ledger is broken at entry %d (%s): %s.", bad.Seq, where, client.Line(bad.Problem))
}

func entryRow(e client.Entry) []string {
	var p struct {
		AgentID, Action, Resource, Decision, By, Status, Detail string
		Reasons                                                 []string
	}
	_ = json.Unmarshal(e.Payload, &p) // a member of another shape is left out of the row
	words := []string{p.Decision, p.Status, p.Detail, strings.Join(p.Reasons, "; ")}
	switch e.Type {
	case "intent":
		words = []string{p.AgentID, p.Action, client.Path(p.Resource)}
	case "override":
		words = []string{p.Decision, "by " + p.By}
	}
	when := e.Timestamp
	if t, err := time.Parse(time.RFC3339, when); err == nil {
		when = localTime(t)
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	return []string{strconv.FormatInt(e.Seq, 10), when, string(e.Type), strings.Join(words, "  ")}
}

func (a *app) policyCommand() *cobra.Command {
	return group("policy", "List and check the rules",
		&cobra.Command{
			Use: "list", Short: "List the rules in force", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				rules, err := a.client.Rules(cmd.Context())
				if err != nil {
					return err
				}
				return a.report(rules, func(w io.Writer) { table(w, rules, "There are no rules.", ruleRow) })
			},
		},
		&cobra.Command{
			Use: "check FILE", Short: "Check that a rule file loads", Args: takes(1, 1),
			RunE: func(_ *cobra.Command, args []string) error {
				rule, err := client.CheckRule(args[0])
				if err != nil {
					return unreadable(err)
				}
				if rule.Broken != "" {
					return fmt.Errorf("the rule %s is broken: %s", client.Path(args[0]), client.Line(rule.Broken))
				}
				return a.say(rule, "The rule %s loads. It %s.", client.Line(rule.Name), client.Line(powers(rule)))
			},
		})
}

func ruleRow(rule client.Rule) []string {
	source := "policies/" + rule.File
	if rule.Default {
		source = "default"
	}
	return []string{rule.Name, source, powers(rule)}
}

func powers(rule client.Rule) string {
	actions := strings.Join(rule.Actions, ", ")
	if rule.Broken != "" {
		return fmt.Sprintf("is broken, and so denies %s (%s)", actions, rule.Broken)
	}
	var may []string
	for _, decision := range rule.May {
		may = append(may, string(decision))
	}
	return "may " + strings.Join(may, " or ") + " " + actions
}
