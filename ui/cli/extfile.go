package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"delta/app/client"
)

func (a *app) extExport(cmd *cobra.Command, args []string) error {
	e, err := a.client.Extension(cmd.Context(), args[0], 0)
	if err != nil {
		return err
	}
	code := client.Decode(e.Code)
	if len(args) == 1 || args[1] == "-" {
		if isTerminal(a.Out) {
			code = client.Block(code)
		}
		return a.report(e, func(w io.Writer) { fmt.Fprint(w, code) })
	}
	file, err := os.OpenFile(args[1], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; choose another name", client.Path(args[1]))
	} else if err == nil {
		err = writeAndClose(file, code)
	}
	if err != nil {
		return fmt.Errorf("it was not exported: %w", err)
	}
	return a.say(e, "Wrote %s. Others add it with `delta ext add`.", client.Path(args[1]))
}

func writeAndClose(file *os.File, content string) error {
	_, err := file.WriteString(content)
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (a *app) extEdit(cmd *cobra.Command, args []string) error {
	e, err := a.client.Extension(cmd.Context(), args[0], 0)
	if err != nil {
		return err
	}
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" && !a.terminal {
		return errors.New("there is no editor; set EDITOR, or use `delta ext export` and `delta ext add`")
	}
	file, err := os.CreateTemp("", e.Name+"-*.star")
	if err == nil {
		err = writeAndClose(file, client.Decode(e.Code))
	}
	if err != nil {
		return err
	}
	// The editor may come with arguments of its own; the file's name stays one word.
	edit := exec.CommandContext(cmd.Context(), "/bin/sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", file.Name())
	edit.Stdin, edit.Stdout, edit.Stderr = a.In, a.Err, a.Err
	failure := edit.Run()
	if code, err := client.ReadCode(file.Name(), nil); err == nil && code == e.Code {
		_ = os.Remove(file.Name())
		if failure != nil {
			return fmt.Errorf("the editor failed (%w); check EDITOR", failure)
		}
		return a.say(e, "Nothing was changed.")
	}
	if failure == nil {
		failure = a.addFile(cmd.Context(), file.Name())
	}
	if failure != nil {
		return fmt.Errorf("%w\nYour edit is in %s; add it with `delta ext add` once it is right.", failure, file.Name()) //nolint:revive,staticcheck // a second sentence
	}
	return os.Remove(file.Name())
}
