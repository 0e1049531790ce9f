// Package proof is the former name of package proof, until its last users have changed.
package proof

import "github.com/fzr-lang/fzr/internal/kernel/proof"

type Prover = proof.Prover

var (
	New    = proof.New
	Result = proof.Result
)
