// Prints each file's functions, methods and types as Go's own parser sees them.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"reflect"
	"strings"
)

func tree(node ast.Node) string {
	var text strings.Builder
	ast.Fprint(&text, nil, node, func(_ string, value reflect.Value) bool {
		// Of a position, only its presence means something, as with the dots of f(all...).
		if position, ok := value.Interface().(token.Pos); ok {
			return !position.IsValid()
		}
		return true
	})
	return text.String()
}

func treesIn(path string) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		log.Fatal(err)
	}
	trees := map[string]string{}
	for _, declaration := range file.Decls {
		switch node := declaration.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv != nil {
				name = strings.TrimLeft(types.ExprString(node.Recv.List[0].Type), "*") + "." + name
			}
			trees[name] += tree(node)
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				if typeSpec, ok := spec.(*ast.TypeSpec); ok {
					trees[typeSpec.Name.Name] += tree(typeSpec)
				}
			}
		}
	}
	return trees
}

func main() {
	files := map[string]map[string]string{}
	for _, path := range os.Args[1:] {
		files[path] = treesIn(path)
	}
	json.NewEncoder(os.Stdout).Encode(files)
}
