package runtime

import "github.com/fzr-lang/fzr/internal/plan"

func init() { engines["patterns"] = recogniseOperation }

func recogniseOperation(step plan.EngineStep) operation {
	network := step.(*plan.Patterns).Network()
	return func(m *Machine) error {
		if m.tracing {
			m.keep(step.Defines(), network)
		}
		return network.Run(m.Database(), m.frame)
	}
}
