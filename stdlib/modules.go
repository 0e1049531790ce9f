package stdlib

import (
	"embed"
	"io/fs"
	"strings"
)

// ModulePrefix starts the path by which a model uses a standard module.
const ModulePrefix = "std/"

//go:embed modules/*.fzr
var modules embed.FS

// Modules lists the paths of the standard modules, such as std/graph.
func Modules() (paths []string) {
	files, _ := fs.ReadDir(modules, "modules") // the build has checked that it is there
	for _, file := range files {
		paths = append(paths, ModulePrefix+strings.TrimSuffix(file.Name(), ".fzr"))
	}
	return paths
}

// Module returns the source of a standard module, and whether there is one.
func Module(path string) (source string, found bool) {
	name, isStandard := strings.CutPrefix(path, ModulePrefix)
	text, err := modules.ReadFile("modules/" + name + ".fzr")
	return string(text), isStandard && err == nil
}
