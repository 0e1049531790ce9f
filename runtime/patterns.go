package runtime

import "github.com/fzr-lang/fzr/lang/ir"

func init() { engines["patterns"] = recogniseOperation }

func recogniseOperation(step ir.EngineStep) operation {
	network := step.(*ir.Recognise).Network()
	return func(m *Machine) error {
		if m.tracing {
			m.keep(step.Defines(), network)
		}
		return network.Run(m.Database(), m.frame)
	}
}
