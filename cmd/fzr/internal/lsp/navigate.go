package lsp

func (q query) definition() (any, error) {
	mention, ok := q.mentionAt(q.cursor())
	if !ok {
		return nil, nil
	}
	return q.locate(mention.Symbol.Declared), nil
}

func (q query) references() (any, error) {
	return q.occurrences(q.Context.IncludeDeclaration), nil
}

func (q query) highlights() (any, error) {
	list := []map[string]span{}
	for _, place := range q.occurrences(true) {
		list = append(list, map[string]span{"range": place.Range})
	}
	return list, nil
}

func (q query) occurrences(withDeclaration bool) []location {
	list := []location{}
	if here, ok := q.mentionAt(q.cursor()); ok {
		for _, mention := range q.mentionsOf(here.Symbol) {
			if withDeclaration || mention.Pos != mention.Symbol.Declared {
				list = append(list, q.locate(mention.Pos))
			}
		}
	}
	return list
}
