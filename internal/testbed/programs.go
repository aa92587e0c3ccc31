package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// ErrNotInstalled is wrapped by the error of a Start function whose server program was not found.
var ErrNotInstalled = errors.New("is not installed")

const binDirsVariable = "STREAKD_TEST_BIN_DIRS"

// packagedDirs hold servers that package managers keep off an ordinary user's PATH. They come before PATH,
// where a server may be only a wrapper, or lack the tools that belong beside it.
var packagedDirs = []string{
	"/usr/lib/postgresql/*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
}

// findProgram returns the path of a program with one of the names, from the first folder that has any.
func findProgram(names ...string) (string, error) {
	dirs := filepath.SplitList(os.Getenv(binDirsVariable))
	for _, pattern := range packagedDirs {
		versions, _ := filepath.Glob(pattern) // the patterns are constant and well formed
		slices.Reverse(versions)
		dirs = append(dirs, versions...)
	}
	dirs = append(dirs, filepath.SplitList(os.Getenv("PATH"))...)
	for _, dir := range append(dirs, "/usr/sbin") {
		for _, name := range names {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return filepath.Abs(path)
			}
		}
	}
	return "", fmt.Errorf("%s %w", names[0], ErrNotInstalled)
}
