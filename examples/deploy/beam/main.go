// Beam gives a tip for each dinner in some files, in an Apache Beam pipeline.
package main

//go:generate fzr build ../../tipper/tipper.fzr -o tipper

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"
)

func main() {
	input := flag.String("input", "", "the files of dinners, in JSON Lines; * matches any name")
	output := flag.String("output", "", "a new folder for tips.jsonl and faulty.jsonl")
	flag.Parse()
	beam.Init()
	if err := run(context.Background(), *input, *output); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, input, output string) error {
	if input == "" || output == "" {
		return errors.New("both -input and -output are needed")
	}
	if found, err := exists(ctx, input); err != nil || !found {
		return errors.Join(fmt.Errorf("no file matches %s", input), err)
	}
	// Beam writes no file for an empty result, so an earlier run's would pass for this one's.
	if found, err := exists(ctx, output+"/*.jsonl"); err != nil || found {
		return errors.Join(fmt.Errorf("%s must not hold results yet", output), err)
	}
	pipeline, scope := beam.NewPipelineWithRoot()
	tips, faulty := beam.ParDo2(scope, evaluate, textio.ReadWithFilename(scope, input))
	textio.Write(scope, output+"/tips.jsonl", tips)
	textio.Write(scope, output+"/faulty.jsonl", faulty)
	return beamx.Run(ctx, pipeline)
}

func exists(ctx context.Context, pattern string) (bool, error) {
	files, err := filesystem.New(ctx, pattern)
	if err != nil {
		return false, err
	}
	defer files.Close()
	names, err := files.List(ctx, pattern)
	return len(names) > 0, err
}
