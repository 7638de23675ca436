types: [MA]
