types: [FB]
