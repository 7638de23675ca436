types: []
