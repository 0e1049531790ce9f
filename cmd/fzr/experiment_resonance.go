package main

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
)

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
