package pages

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
)

var (
	namedImport      = regexp.MustCompile(`(?m)^import \{[\w\s,]+\} from "(\.[^"]+\.js)";\r?\n`)
	stylesheetImport = regexp.MustCompile(`(?m)^import (\w+) from "(\.[^"]+\.css)" with \{ type: "css" \};\r?\n`)
	anyImport        = regexp.MustCompile(`(?m)^import\b.*`)
	renaming         = regexp.MustCompile(`\sas\s`)
	exportKeyword    = regexp.MustCompile(`(?m)^export `)
)

// link joins an ES module and all that it imports into one module, so that the sources stay
// small files, a browser makes one request, and the build needs nothing but Go.
//
// The files end up in one scope: their top-level names must differ, and an import cannot rename.
func link(files fs.FS, entry string) ([]byte, error) {
	l := linker{files: files, entry: entry, seen: map[string]bool{}}
	if err := l.addModule(entry); err != nil {
		return nil, err
	}
	return l.out.Bytes(), nil
}

type linker struct {
	files fs.FS
	entry string
	seen  map[string]bool
	out   bytes.Buffer
}

func (l *linker) addModule(name string) error {
	if l.seen[name] {
		return nil
	}
	l.seen[name] = true
	source, err := fs.ReadFile(l.files, name)
	if err != nil {
		return err
	}
	beside := func(relative []byte) string { return path.Join(path.Dir(name), string(relative)) }

	for _, match := range namedImport.FindAllSubmatch(source, -1) {
		if renaming.Match(match[0]) {
			return fmt.Errorf("%s: cannot link an import that renames: %s", name, bytes.TrimSpace(match[0]))
		}
		if err := l.addModule(beside(match[1])); err != nil {
			return err
		}
	}
	for _, match := range stylesheetImport.FindAllSubmatch(source, -1) {
		if err := l.addStylesheet(string(match[1]), beside(match[2])); err != nil {
			return err
		}
	}

	source = stylesheetImport.ReplaceAll(namedImport.ReplaceAll(source, nil), nil)
	if statement := anyImport.Find(source); statement != nil {
		return fmt.Errorf("%s: cannot link this form of import: %s", name, statement)
	}
	if name != l.entry {
		source = exportKeyword.ReplaceAll(source, nil)
	}
	fmt.Fprintf(&l.out, "// %s\n%s\n", name, source)
	return nil
}

// addStylesheet writes out what a CSS module import means, which not every browser knows.
func (l *linker) addStylesheet(variable, name string) error {
	css, err := fs.ReadFile(l.files, name)
	if err != nil {
		return err
	}
	literal, err := json.Marshal(string(css))
	if err != nil {
		return err
	}
	fmt.Fprintf(&l.out, "// %s\nconst %s = new CSSStyleSheet();\n%[2]s.replaceSync(%s);\n\n", name, variable, literal)
	return nil
}
