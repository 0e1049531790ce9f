package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/experiment"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
)

func experimentCommand(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "experiment NAME",
		Short: "Repeat a published experiment",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("name an experiment: hopfield or resonance") },
	}
	cmd.AddCommand(hopfieldExperimentCommand(opts), resonanceExperimentCommand(opts))
	return cmd
}

func hopfieldExperimentCommand(opts *options) *cobra.Command {
	var e experiment.Hopfield
	var ratios []float64
	cmd := &cobra.Command{
		Use:   "hopfield",
		Short: "Compare plain and fuzzy relaxation on random Horn programs",
		Long: `Compare plain and fuzzy relaxation on random Horn programs.

Each row gives the share of trials that end in a global minimum, their mean Hamming
distance from one, and the microseconds of a trial. The state of all true satisfies
every such program, so each row also has a control with the polarities shuffled.`,
		Example: "  fzr experiment hopfield --neurons 80 --clauses 10,20,40,20 --learning hebb",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e.Seed = opts.seed
			settings := [][]int{e.Clauses}
			if e.Clauses == nil {
				settings = nil
				for _, ratio := range ratios {
					settings = append(settings, slices.Repeat([]int{int(math.Round(ratio * float64(e.Neurons)))}, 3))
				}
			}
			for _, e.Clauses = range settings {
				if err := checkExperiment(e); err != nil {
					return usageError{err}
				}
			}
			layout := opts.layout(nil)
			layout.Columns = strings.Fields("clauses relax global_minima shuffled_global_minima hamming shuffled_hamming microseconds")
			return opts.writeResults(cmd.Context(), nil, func(out io.Writer) error {
				return writeTable(out, layout, func(rows *data.Rows) error {
					for _, e.Clauses = range settings {
						if err := compareRelaxations(cmd.Context(), e, rows); err != nil {
							return err
						}
					}
					return nil
				})
			})
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&e.Neurons, "neurons", 40, "atoms in a program")
	flags.Float64SliceVar(&ratios, "ratio", []float64{0.1, 0.3, 0.5, 0.7, 1}, "clauses of each order 1, 2 and 3, for each neuron")
	flags.IntSliceVar(&e.Clauses, "clauses", nil, "how many clauses have order 1, 2, 3 and so on, in place of --ratio")
	flags.IntVar(&e.Combinations, "combinations", 100, "random programs")
	flags.IntVar(&e.Trials, "trials", 100, "random first states for each program")
	flags.Float64Var(&e.Tolerance, "tolerance", 0.5, "how far above the least energy a global minimum may lie")
	flags.Var(learningFlag(&e.Learning), "learning", "how the weights are found: abdullah or hebb")
	cmd.MarkFlagsMutuallyExclusive("ratio", "clauses")
	return cmd
}

func checkExperiment(e experiment.Hopfield) error {
	const mostNeurons, mostTrials = 1_000_000, 1_000_000_000
	terms := 0.0
	for i, count := range e.Clauses {
		terms += math.Ldexp(float64(count), i+1)
	}
	switch {
	case e.Neurons < len(e.Clauses) || e.Neurons > mostNeurons:
		return fmt.Errorf("--neurons lies in %d..%d for clauses of order %[1]d", len(e.Clauses), mostNeurons)
	case min(e.Combinations, e.Trials) < 1 || max(e.Combinations, e.Trials) > mostTrials:
		return fmt.Errorf("--combinations and --trials lie in 1..%d", mostTrials)
	case !(e.Tolerance >= 0) || slices.Min(e.Clauses) < 0:
		return errors.New("--tolerance, --ratio and --clauses take no negative numbers")
	case terms > hopfield.MostTerms:
		return fmt.Errorf("a program is limited to %d weights, and a clause of order k has 2^k", hopfield.MostTerms)
	}
	return nil
}

func compareRelaxations(ctx context.Context, e experiment.Hopfield, rows *data.Rows) error {
	for _, relax := range []string{"plain", "fuzzy"} {
		e.Fuzzy = relax == "fuzzy"
		control := e
		control.Shuffled = true
		outcome, err := e.Run(ctx)
		if err != nil {
			return err
		}
		shuffled, err := control.Run(ctx)
		if err != nil {
			return err
		}
		rows.JSON(strings.ReplaceAll(fmt.Sprint(e.Clauses), " ", ","))
		rows.Text(relax)
		for _, x := range []float64{outcome.GlobalMinima, shuffled.GlobalMinima, outcome.Hamming, shuffled.Hamming, float64(outcome.Time) / 1e3} {
			rows.Number(x)
		}
		rows.End()
	}
	return nil
}

func resonanceExperimentCommand(opts *options) *cobra.Command {
	const inputs, levels, mostVectors = 10, 5, 10_000_000
	var sizes []int
	cmd := &cobra.Command{
		Use:   "resonance",
		Short: "Compare the learning time of flat ART-2 and the ART-2m tree",
		Long: `Compare the learning time of flat ART-2 and the ART-2m tree.

Each vector is ten random numbers from 0 to 1000. The tree has five levels, and the
flat network has the vigilance of the last. With a million vectors it takes a minute.`,
		Example: "  fzr experiment resonance --vectors 1000,10000 --jobs 1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(sizes) == 0 || slices.Min(sizes) < 1 || slices.Max(sizes) > mostVectors {
				return usagef("--vectors lie in 1..%d", mostVectors)
			}
			random, readings := rand.New(rand.NewPCG(opts.seed, 0)), make([]float64, slices.Max(sizes)*inputs)
			for i := range readings {
				readings[i] = 1000 * (1 - random.Float64())
			}
			settings := resonance.Settings{
				Inputs: make([]string, inputs), Raw: true, Levels: levels, Vigilance: resonance.LevelVigilance(levels), Limit: mostVectors,
			}
			layout := opts.layout(nil)
			layout.Columns = strings.Fields("vectors flat_categories flat_seconds tree_categories tree_seconds speedup")
			return opts.writeResults(cmd.Context(), nil, func(out io.Writer) error {
				return writeTable(out, layout, func(rows *data.Rows) error {
					for _, size := range sizes {
						var seconds []float64
						rows.Number(float64(size))
						for _, settings.Mode = range []resonance.Mode{resonance.Flat, resonance.Tree} {
							start := time.Now()
							categories, err := resonance.Categorise(cmd.Context(), settings, readings[:size*inputs], opts.jobs)
							if err != nil {
								return err
							}
							seconds = append(seconds, max(time.Since(start), 1).Seconds())
							rows.Number(float64(categories))
							rows.Number(seconds[len(seconds)-1])
						}
						rows.Number(seconds[0] / seconds[1])
						rows.End()
					}
					return nil
				})
			})
		},
	}
	cmd.Flags().IntSliceVar(&sizes, "vectors", []int{1000, 10_000, 100_000, 1_000_000}, "how many vectors each run learns")
	return cmd
}
