package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"delta/app/client"
)

func (a *app) extCommand() *cobra.Command {
	return group("ext", "Run and manage extensions, the chores that need no model",
		&cobra.Command{Use: "list", Short: "List the extensions", Args: takes(0, 0), RunE: a.extList},
		&cobra.Command{Use: "show NAME [VERSION]", Short: "Show what one may do, its versions and its code", Args: takes(1, 2), RunE: a.extShow},
		a.extRunCommand(), a.extRepairCommand(),
		&cobra.Command{Use: "add FILE", Short: "Check a file and save it as a new version", Args: takes(1, 1), RunE: a.extAdd},
		&cobra.Command{Use: "edit NAME", Short: "Change one in your editor", Args: takes(1, 1), RunE: a.extEdit},
		&cobra.Command{Use: "export NAME [FILE]", Short: "Print the code, or write it to a new file to share", Args: takes(1, 2), RunE: a.extExport},
		&cobra.Command{Use: "diff NAME [FROM [TO]]", Short: "Compare two versions", Args: takes(1, 3), RunE: a.extDiff},
		&cobra.Command{Use: "rollback NAME [VERSION]", Short: "Go back to the version before, or to any other", Args: takes(1, 2), RunE: a.extRollback},
		&cobra.Command{Use: "rm NAME", Short: "Remove one, with its versions, storage and grants", Args: takes(1, 1), RunE: a.extRemove})
}

// versions reads up to two version numbers; one that is left out is zero.
func versions(args []string) (numbers [2]int, err error) {
	for i, arg := range args {
		if numbers[i], err = strconv.Atoi(strings.TrimPrefix(arg, "v")); err != nil || numbers[i] < 1 {
			return numbers, misuse("%q is not a version; they count from 1", arg)
		}
	}
	return numbers, nil
}

func (a *app) extList(cmd *cobra.Command, _ []string) error {
	all, err := a.client.Extensions(cmd.Context())
	if err != nil {
		return err
	}
	return a.report(all, func(w io.Writer) {
		table(w, all, "There are no extensions.", func(e client.Extension) []string {
			if e.BuiltIn {
				return []string{e.Name, "built in", e.Description}
			}
			return []string{e.Name, fmt.Sprint("version ", e.Version), e.Description}
		})
	})
}

func writeAbilities(w io.Writer, abilities, phrases []string) {
	fmt.Fprintln(w, "  It may:", cmp.Or(strings.Join(abilities, "; "), "only compute; it can't touch anything"))
	for _, phrase := range phrases {
		fmt.Fprintln(w, "  Say:   ", client.Line(phrase))
	}
}

func writeExtension(w io.Writer, e client.Extension) {
	fmt.Fprintf(w, "%s, version %d: %s\n", e.Name, e.Version, e.Description)
	if len(e.Capabilities) > 0 {
		fmt.Fprintln(w, "  Needs: ", strings.Join(e.Capabilities, ", "))
	}
	writeAbilities(w, e.Abilities, e.Phrases)
	for _, p := range e.Params {
		fallback := "required"
		if !p.Required {
			fallback = fmt.Sprintf("default %q", fmt.Sprint(p.Default))
		}
		fmt.Fprintln(w, strings.TrimRight(client.Line(fmt.Sprintf("  Takes:  %s (%s, %s) %s", p.Name, p.Type, fallback, p.Description)), " "))
	}
}

func (a *app) extShow(cmd *cobra.Command, args []string) error {
	version, err := versions(args[1:])
	if err != nil {
		return err
	}
	e, err := a.client.Extension(cmd.Context(), args[0], version[0])
	if err != nil {
		return err
	}
	return a.report(e, func(w io.Writer) {
		writeExtension(w, e)
		for _, g := range e.Grants {
			fmt.Fprintf(w, "  Always: %s (%s)\n", g.Summary, g.ID)
		}
		fmt.Fprintln(w)
		table(w, e.Versions, "", versionRow)
		fmt.Fprintf(w, "\n%s\n", strings.TrimRight(client.Block(client.Decode(e.Code)), "\n"))
	})
}

func versionRow(v client.Version) []string {
	name, made, origin := fmt.Sprint("version ", v.Version), localTime(v.CreatedAt), cmp.Or(shorten(v.Goal, 50), "added by hand")
	if v.InUse {
		name += " (in use)"
	}
	if v.BuiltIn {
		made, origin = "", "built in"
	}
	return []string{name, made, origin, fmt.Sprintf("%s, %d failed", client.Count(v.Runs, "run"), v.Failures), shorten(v.LastError, 80)}
}

func (a *app) extRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use: "run NAME [KEY=VALUE...]", Short: "Run one, or a .star file without saving it", Args: takes(1, -1),
		Example: "  delta ext run sort_by_type folder=~/Desktop --dry-run",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			goal := client.Goal{Goal: client.Encode("ext run " + strings.Join(args, " ")), Extension: args[0], Args: map[string]any{}}
			// No name has a dot or a slash in it.
			if args[0] == "" {
				return misuse("the name is empty; `delta ext list` lists them")
			} else if strings.ContainsAny(args[0], "./") || args[0] == "-" {
				if goal.Code, err = client.ReadCode(args[0], a.In); err != nil {
					return err
				} else if goal.Extension = ""; goal.Code == "" {
					return fmt.Errorf("%s is empty", client.Path(args[0]))
				}
			}
			for _, pair := range args[1:] {
				key, value, ok := strings.Cut(client.Encode(pair), "=")
				if !ok || key == "" {
					return misuse("write %q as KEY=VALUE", pair)
				}
				goal.Args[key] = withValue(goal.Args[key], value)
			}
			_, err = a.ask(cmd.Context(), flags, goal)
			return err
		},
	}
	flags.addTo(cmd)
	return cmd
}

// withValue makes a list of a key that is given more than once.
func withValue(sofar any, value string) any {
	switch first := sofar.(type) {
	case string:
		return []string{first, value}
	case []string:
		return append(first, value)
	}
	return value
}

func (a *app) extRepairCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use: "repair NAME [WHAT IS WRONG]", Short: "Have the model mend one, as a new version", Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" {
				return misuse("the name is empty; `delta ext list` lists them")
			}
			_, err := a.ask(cmd.Context(), flags, client.RepairGoal(args[0], strings.Join(args[1:], " ")))
			return err
		},
	}
	flags.addTo(cmd)
	return cmd
}

func (a *app) extAdd(cmd *cobra.Command, args []string) error {
	return a.addFile(cmd.Context(), args[0])
}

func (a *app) addFile(ctx context.Context, path string) error {
	code, err := client.ReadCode(path, a.In)
	if err != nil {
		return err
	}
	e, err := a.client.AddExtension(ctx, code)
	if err != nil {
		return err
	}
	for _, warning := range e.Warnings {
		fmt.Fprintln(a.Err, "! "+client.Line(warning))
	}
	return a.report(e, func(w io.Writer) {
		fmt.Fprint(w, "Saved ")
		writeExtension(w, e)
	})
}

func (a *app) extDiff(cmd *cobra.Command, args []string) error {
	between, err := versions(args[1:])
	if err != nil {
		return err
	}
	diff, err := a.client.Diff(cmd.Context(), args[0], between[0], between[1])
	if err != nil {
		return err
	}
	return a.say(diff, "%s", cmp.Or(strings.TrimSuffix(client.Block(diff.Diff), "\n"), "They are the same."))
}

func (a *app) extRollback(cmd *cobra.Command, args []string) error {
	version, err := versions(args[1:])
	if err != nil {
		return err
	}
	e, err := a.client.Rollback(cmd.Context(), args[0], version[0])
	if err != nil {
		return err
	}
	return a.say(e, "Version %d of %s is in use.", e.Version, e.Name)
}

func (a *app) extRemove(cmd *cobra.Command, args []string) error {
	e, err := a.client.RemoveExtension(cmd.Context(), args[0])
	if err != nil {
		return err
	} else if e.BuiltIn {
		return a.say(e, "Removed your versions of %s; the built-in one is in use again.", e.Name)
	}
	return a.say(map[string]any{"name": e.Name, "removed": true}, "Removed %s.", client.Line(e.Name))
}

func (a *app) grantCommand() *cobra.Command {
	return group("grant", "List and revoke what may happen without a question",
		&cobra.Command{Use: "list", Short: "List the grants", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
			grants, err := a.client.Grants(cmd.Context())
			if err != nil {
				return err
			}
			return a.report(grants, func(w io.Writer) {
				table(w, grants, "Nothing is granted.", func(g client.Grant) []string { return []string{g.ID, localTime(g.CreatedAt), g.Summary} })
			})
		}},
		&cobra.Command{Use: "revoke ID", Short: "End a grant", Args: takes(1, 1), RunE: func(cmd *cobra.Command, args []string) error {
			g, err := a.client.Revoke(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.say(g, "Revoked: %s.", g.Summary)
		}})
}
