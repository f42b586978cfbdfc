package input

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Spelling is the keys and words that a schema has at one place. With it, a file's own letter case is undone before
// the file is decoded, so that decoders and what worlds store know one spelling. Names that users choose are not touched.
type Spelling struct {
	keys    map[string]Member[*Spelling] // by their folded forms
	others  *Spelling                    // of members whose keys users choose
	items   *Spelling
	words   []string
	isFlag  bool
	choices []*Spelling
}

// SpellingOf returns that of a type.
func SpellingOf[T any]() *Spelling {
	s := Schemas{}
	return s.Spelling(s.Of(reflect.TypeFor[T]()))
}

// Spelling returns that of a schema which may refer to these.
func (s Schemas) Spelling(root Schema) *Spelling {
	named := map[string]*Spelling{}
	for name := range s {
		named[name] = &Spelling{}
	}
	for name, schema := range s {
		*named[name] = *spellingIn(schemaValue(schema), named)
	}
	return spellingIn(schemaValue(root), named)
}

func schemaValue(schema Schema) Value {
	text, _ := json.Marshal(schema) // the OpenAPI document is made of them
	return Raw(text).Value()
}

func spellingIn(schema Value, named map[string]*Spelling) *Spelling {
	s := &Spelling{}
	for keyword, v := range schema.Members {
		switch text, _ := v.Text(); keyword {
		case "$ref":
			s.choices = append(s.choices, named[path.Base(text)])
		case "oneOf", "anyOf":
			for _, choice := range v.Items {
				s.choices = append(s.choices, spellingIn(choice, named))
			}
		case "properties":
			s.keys = keysIn(v, named)
		case "additionalProperties":
			s.others = spellingIn(v, named)
		case "items":
			s.items = spellingIn(v, named)
		case "const":
			s.words = append(s.words, text)
		case "enum":
			for _, word := range v.Items {
				s.words = append(s.words, word.json.Str)
			}
		case "type":
			s.isFlag = text == "boolean"
		}
	}
	return s
}

func keysIn(properties Value, named map[string]*Spelling) map[string]Member[*Spelling] {
	keys := map[string]Member[*Spelling]{}
	for key, property := range properties.Members {
		s := spellingIn(property, named)
		keys[folded(key)] = Member[*Spelling]{key, s}
		if _, alias, has := strings.Cut(property.Get("description").json.Str, aliasNote); has {
			alias = strings.TrimSuffix(alias, ".")
			keys[folded(alias)] = Member[*Spelling]{alias, s}
		}
	}
	return keys
}

func folded(word string) string { return strings.ToLower(strings.TrimFunc(word, IsBlank)) }

func (s *Spelling) wordLike(foldedText string) int {
	return slices.IndexFunc(s.words, func(word string) bool { return strings.EqualFold(word, foldedText) })
}

// choose returns the first choice that suits a value, or nil. word is the value's text or an object's type, folded.
func (s *Spelling) choose(v Value, word string) *Spelling {
	if s == nil {
		return nil
	}
	for _, choice := range s.choices {
		if found := choice.choose(v, word); found != nil {
			return found
		}
	}
	suits := s.isFlag || s.wordLike(word) >= 0
	if v.IsList() {
		suits = s.items != nil
	} else if v.IsObject() {
		tag := s.keys["type"].Value // a constant there tells one kind of object from another
		suits = (s.keys != nil || s.others != nil) && (tag == nil || len(tag.words) != 1 || tag.words[0] == word)
	}
	if !suits {
		return nil
	}
	return s
}

// speller copies a document, and changes some of its strings.
type speller struct {
	root *Spelling
	// isYAML lets a flag be one of YAML 1.1's words for it. Anywhere else those are text, as in YAML 1.2.
	isYAML   bool
	document Value
	text     []byte
	copied   int // bytes of the document
}

var yamlFlags = map[string]string{
	"true": "true", "yes": "true", "y": "true", "on": "true", "false": "false", "no": "false", "n": "false", "off": "false",
}

func (s speller) respell(document Value) Value {
	s.document = document
	if s.visit(document, s.root); s.text == nil {
		return document
	}
	return Raw(append(s.text, document.Raw()[s.copied:]...)).Value()
}

func (s *speller) replace(v Value, with string) {
	start := v.json.Index - s.document.json.Index
	s.text, s.copied = append(append(s.text, s.document.Raw()[s.copied:start]...), with...), start+len(v.Raw())
}

func (s *speller) visit(v Value, spelling *Spelling) {
	text := v.json.Str
	if spelling == nil || text == "" && !v.IsObject() && !v.IsList() {
		return
	}
	if v.IsObject() && spelling.choices != nil {
		text = v.getInAnyCase("type").json.Str
	}
	word := folded(Shorten(text))
	switch spelling = spelling.choose(v, word); {
	case spelling == nil:
	case v.IsObject():
		s.visitMembers(v, spelling)
	case v.IsList():
		for _, item := range v.Items {
			s.visit(item, spelling.items)
		}
	case spelling.isFlag:
		if flag, isFlag := yamlFlags[word]; isFlag && s.isYAML {
			s.replace(v, flag)
		}
	case !slices.Contains(spelling.words, text):
		s.replace(v, strconv.Quote(spelling.words[spelling.wordLike(word)]))
	}
}

// visitMembers leaves a key as it is, to be warned of, if the object also has it in the right spelling.
func (s *speller) visitMembers(object Value, spelling *Spelling) {
	var written map[string]bool
	for key, member := range object.pairs {
		known, isKnown := spelling.keys[folded(key.json.Str)]
		if !isKnown {
			s.visit(member, spelling.others)
			continue
		}
		if known.Key != key.json.Str {
			if written == nil {
				written = object.keySet()
			}
			if written[known.Key] {
				continue
			}
			s.replace(key, strconv.Quote(known.Key))
		}
		s.visit(member, known.Value)
	}
}
