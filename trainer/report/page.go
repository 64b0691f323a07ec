// Package report renders results as plain-text tables and as one HTML page that
// needs no other file, script or network.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"text/tabwriter"
)

// Page is a whole report. All of its strings are shown as text, never as markup.
type Page struct {
	Title    string
	Intro    []string // paragraphs
	Sections []Section
}

// Section is a heading followed by its paragraphs, charts and tables, in that order.
type Section struct {
	Heading string
	Text    []string
	Charts  []Chart
	Tables  []Table
}

// Table is rows of cells. The first column names the row.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]string
}

//go:embed page.html
var pageTemplate string

// WriteHTML writes the page as a self-contained document.
func (p Page) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{"draw": Chart.draw}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// WriteText writes the caption and the table in aligned columns.
func (t Table) WriteText(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if t.Caption != "" {
		fmt.Fprintln(columns, t.Caption)
	}
	fmt.Fprintln(columns, strings.Join(t.Header, "\t"))
	for _, row := range t.Rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	return columns.Flush()
}
