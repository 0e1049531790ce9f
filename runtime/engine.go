package runtime

import "github.com/fzr-lang/fzr/lang/ir"

// engines has an entry for each of the compiler's, which prepares a step once, for
// all machines. While a machine is tracing, the operation keeps its evidence.
var engines = map[string]func(ir.EngineStep) operation{}
