"""Reading C, C++ and C# before the preprocessor has run, which their grammars cannot do alone."""
