package stdlib

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"delta/core/sandbox/dialect/pyfmt"
)

func csvModule() starlark.Value {
	return module("csv", map[string]Func{"reader": readCSV, "loads": readCSV, "DictReader": readCSVDicts, "dumps": writeCSV})
}

func readCSV(c Call) (starlark.Value, error) {
	var source starlark.Value
	delimiter := ","
	if err := c.Unpack("text", &source, "delimiter?", &delimiter); err != nil {
		return nil, err
	}
	records, err := parseCSV(source, delimiter)
	rows := make([]starlark.Value, len(records))
	for i, record := range records {
		rows[i] = List(record)
	}
	return NewIterator(rows), err
}

func readCSVDicts(c Call) (starlark.Value, error) {
	var source starlark.Value
	delimiter := ","
	if err := c.Unpack("text", &source, "delimiter?", &delimiter); err != nil {
		return nil, err
	}
	records, err := parseCSV(source, delimiter)
	var rows []starlark.Value
	for i, record := range records {
		if i == 0 || record == nil {
			continue
		}
		row := starlark.NewDict(len(record))
		for column, name := range records[0] {
			var cell starlark.Value = starlark.None
			if column < len(record) {
				cell = starlark.String(record[column])
			}
			_ = row.SetKey(starlark.String(name), cell) // fails only when frozen
		}
		if len(record) > len(records[0]) {
			_ = row.SetKey(starlark.None, List(record[len(records[0]):]))
		}
		rows = append(rows, row)
	}
	return NewIterator(rows), err
}

// parseCSV reads text or a list of lines. A blank line is a nil record.
func parseCSV(source starlark.Value, delimiter string) (records [][]string, err error) {
	whole, isText := starlark.AsString(source)
	if !isText {
		lines, err := Items(source)
		if err != nil {
			return nil, fmt.Errorf("csv: give it text or a list of lines: %w", err)
		}
		var joined strings.Builder
		for _, line := range lines {
			joined.WriteString(strings.TrimSuffix(pyfmt.Str(line), "\n") + "\n")
		}
		whole = joined.String()
	}
	reader := csv.NewReader(strings.NewReader(whole))
	reader.LazyQuotes, reader.FieldsPerRecord = true, -1
	if reader.Comma, _ = utf8.DecodeRuneInString(delimiter); string(reader.Comma) != delimiter {
		return nil, errors.New("csv: the delimiter must be one character")
	}
	for {
		rest := whole[reader.InputOffset():]
		blank := rest[:len(rest)-len(strings.TrimLeft(rest, "\r\n"))]
		records = append(records, make([][]string, strings.Count(blank, "\n"))...)
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
}

// writeCSV takes lists, or dicts, whose first one's keys become the header.
func writeCSV(c Call) (starlark.Value, error) {
	var source starlark.Value
	delimiter, end := ",", "\n"
	if err := c.Unpack("rows", &source, "delimiter?", &delimiter, "lineterminator?", &end); err != nil {
		return nil, err
	}
	rows, err := Items(source)
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	var header []starlark.Value
	for _, row := range rows {
		cells, err := Items(row)
		if dict, ok := row.(starlark.Mapping); ok && err == nil {
			if header == nil {
				header = cells
				out.WriteString(csvLine(header, delimiter) + end)
			}
			cells, err = cellsUnder(header, dict, len(cells))
		}
		if err != nil {
			return nil, fmt.Errorf("csv.dumps: each row must be a list or a dict: %w", err)
		}
		out.WriteString(csvLine(cells, delimiter) + end)
	}
	return starlark.String(out.String()), nil
}

func cellsUnder(header []starlark.Value, row starlark.Mapping, keys int) ([]starlark.Value, error) {
	cells := make([]starlark.Value, len(header))
	for i, name := range header {
		cells[i] = starlark.None
		if cell, found, _ := row.Get(name); found {
			cells[i] = cell
			keys--
		}
	}
	if keys > 0 {
		return nil, errors.New("a row has a key that the first row lacks")
	}
	return cells, nil
}

func csvLine(cells []starlark.Value, delimiter string) string {
	fields := make([]string, len(cells))
	for i, cell := range cells {
		if cell != starlark.None {
			fields[i] = pyfmt.Str(cell)
		}
		if strings.ContainsAny(fields[i], delimiter+"\"\r\n") || (len(cells) == 1 && fields[i] == "") {
			fields[i] = `"` + strings.ReplaceAll(fields[i], `"`, `""`) + `"`
		}
	}
	return strings.Join(fields, delimiter)
}
