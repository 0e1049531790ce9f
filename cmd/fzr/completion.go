package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/parser"
)

// addCompletion tells the shell what fits each argument and flag of a command and of those
// below it. Arguments go by the words of the usage line, so a new command needs nothing.
func (o *options) addCompletion(cmd *cobra.Command) {
	if cmd.ValidArgsFunction == nil && !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = o.completeArgument
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if complete := o.flagCompletion(flag); complete != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // it fails where the command has its own
		}
	})
	for _, below := range cmd.Commands() {
		o.addCompletion(below)
	}
}

// flagCompletion is nil for a flag that names any file.
func (o *options) flagCompletion(flag *pflag.Flag) cobra.CompletionFunc {
	words := func(list ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(list, cobra.ShellCompDirectiveNoFileComp)
	}
	if choice, ok := flag.Value.(interface{ choices() []string }); ok {
		return words(choice.choices()...)
	}
	switch flag.Name {
	case "facts":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "format":
		return words("table", "csv", "jsonl")
	case "encoding":
		return words("utf-8", "utf-16le", "utf-16be", "windows-1252")
	case "percent":
		return words("100", "1")
	case "decimal":
		return words("point", "comma")
	case "as":
		return words(string(train.AsClasses), string(train.AsNumbers))
	case "method":
		return words(train.Methods()...)
	case "engine":
		return words(train.Inducible()...)
	case "block":
		return o.fromModel(variablesWhere(func(v *plan.Variable) bool { return v.Engine != "" }))
	case "variable":
		return o.fromModel(variablesWhere(func(*plan.Variable) bool { return true }))
	case "view":
		return o.fromModel(viewNames)
	}
	if flag.Name == "output" || strings.Contains(flag.Usage, "`FILE`") {
		return nil
	}
	return cobra.NoFileCompletions
}

func (o *options) completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	usage, _, _ := strings.Cut(cmd.Use, " -")
	words := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(usage))[1:]
	if len(words) > 0 && strings.HasSuffix(words[len(words)-1], "…") {
		words = words[min(len(args), len(words)-1):]
	} else {
		words = words[min(len(args), len(words)):]
	}
	if len(words) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	switch words[0] {
	case "MODEL", "IN", "PATH…":
		var extensions []string
		for _, f := range parser.Formats {
			extensions = append(extensions, strings.TrimPrefix(f.Extension, "."))
		}
		return extensions, cobra.ShellCompDirectiveFilterFileExt
	case "DATA":
		// The shell offers files or words but not both, so inputs come once no file fits.
		if !slices.Contains(words, "name=value…") || startsAFile(typed) {
			return nil, cobra.ShellCompDirectiveDefault
		}
		fallthrough
	case "name=value…":
		return o.completeInput(args, typed)
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func startsAFile(typed string) bool {
	entries, _ := os.ReadDir(".")
	return strings.ContainsAny(typed, `/\~$`) || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), typed) })
}

// completeInput offers the inputs that are not given yet, and then a category's elements.
func (o *options) completeInput(args []string, typed string) (offers []string, directive cobra.ShellCompDirective) {
	model, directive := o.modelIn(args), cobra.ShellCompDirectiveNoFileComp
	if model == nil {
		return nil, directive
	}
	for _, input := range model.Inputs {
		start := input.Name + "="
		if strings.HasPrefix(typed, start) {
			for _, element := range input.Elements {
				offers = append(offers, start+element)
			}
		} else if strings.HasPrefix(start, typed) && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, start) }) {
			offers, directive = append(offers, start), directive|cobra.ShellCompDirectiveNoSpace
		}
	}
	return offers, directive
}

func (o *options) fromModel(words func(*plan.Model) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
		if model := o.modelIn(args); model != nil {
			offers = words(model)
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

func variablesWhere(wanted func(*plan.Variable) bool) func(*plan.Model) []string {
	return func(model *plan.Model) (names []string) {
		for _, v := range model.Variables {
			if wanted(v) {
				names = append(names, v.Name)
			}
		}
		return names
	}
}

func viewNames(model *plan.Model) (names []string) {
	for _, p := range picture.List(model) {
		if !slices.Contains(names, p.View) {
			names = append(names, p.View)
		}
	}
	return names
}

// modelIn is nil unless the first argument is a valid model, and not a pipe to wait on.
func (o *options) modelIn(args []string) *plan.Model {
	if len(args) > 0 {
		if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() {
			if model, err := o.loadQuietly(args[0]); err == nil {
				return model
			}
		}
	}
	return nil
}

func (f choiceFlag[T]) choices() []string { return f.words }
