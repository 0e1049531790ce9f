package lsp

func (q query) definition() (any, error) {
	offset := q.cursor()
	if use := q.useAt(offset); use != nil && use.Model != nil && !use.Model.Standard {
		return q.locate(use.Model.Source.At(0, 0)), nil
	}
	if mention, ok := q.mentionAt(offset); ok {
		return q.locate(mention.Symbol.Declared), nil
	}
	return nil, nil
}

func (q query) references() (any, error) {
	list := []location{}
	here, ok := q.mentionAt(q.cursor())
	if !ok {
		return list, nil
	}
	f := q.familyOf(here.Symbol)
	for _, d := range f.documents {
		for _, mention := range f.mentionsIn(d) {
			if q.Context.IncludeDeclaration || mention.Pos != mention.Symbol.Declared {
				list = append(list, d.locate(mention.Pos))
			}
		}
		for _, binding := range d.names().Bindings {
			if f.has(binding.Input) || f.has(binding.To) {
				list = append(list, d.locate(binding.Use.Alias.Pos))
			}
		}
	}
	return list, nil
}

func (q query) highlights() (any, error) {
	list := []map[string]span{}
	here, ok := q.mentionAt(q.cursor())
	for _, mention := range q.names().Mentions {
		if ok && mention.Symbol.Leader() == here.Symbol.Leader() {
			list = append(list, map[string]span{"range": spanOf(mention.Pos)})
		}
	}
	return list, nil
}
