# Captions go to the reasoner as they are.
{}
