// Package look is the theme of Delta's windows, and the small parts that they share.
package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/font/gofont/gomono"
)

type deltaTheme struct {
	fyne.Theme
	// colors holds 0xRRGGBBAA, light and then dark.
	colors map[fyne.ThemeColorName][2]uint32
	sizes  map[fyne.ThemeSizeName]float32
	mono   fyne.Resource
}

// Theme follows the system's choice of light or dark.
func Theme() fyne.Theme {
	return &deltaTheme{
		Theme: theme.DefaultTheme(),
		mono:  fyne.NewStaticResource("Go-Mono.ttf", gomono.TTF),
		colors: map[fyne.ThemeColorName][2]uint32{
			theme.ColorNameBackground:          {0xffffffff, 0x1e2029ff},
			theme.ColorNameHeaderBackground:    {0xf4f5f9ff, 0x171920ff},
			theme.ColorNameInputBackground:     {0xffffffff, 0x1e2029ff},
			theme.ColorNameInputBorder:         {0xd5d8e3ff, 0x3a3e4fff},
			theme.ColorNameSeparator:           {0xe3e5edff, 0x2e3140ff},
			theme.ColorNameForeground:          {0x1b1d29ff, 0xe9eaf2ff},
			theme.ColorNameDisabled:            {0x5f6478ff, 0x9ba0b5ff},
			theme.ColorNamePlaceHolder:         {0x73788cff, 0x8a8fa5ff},
			theme.ColorNameButton:              {0xe4e6efff, 0x313445ff},
			theme.ColorNameDisabledButton:      {0xeceef4ff, 0x252834ff},
			theme.ColorNamePrimary:             {0x4f5bd5ff, 0x97a1ffff},
			theme.ColorNameForegroundOnPrimary: {0xffffffff, 0x14162bff},
			theme.ColorNameSelection:           {0x4f5bd530, 0x97a1ff38},
			theme.ColorNameSuccess:             {0x157a42ff, 0x62d394ff},
			theme.ColorNameWarning:             {0x985800ff, 0xf0b95cff},
			theme.ColorNameError:               {0xbf2632ff, 0xff8b92ff},
			theme.ColorNameScrollBar:           {0x1b1d2950, 0xe9eaf250},
			theme.ColorNameScrollBarBackground: {0, 0},
			theme.ColorNameShadow:              {0x00000014, 0x00000040},
		},
		sizes: map[fyne.ThemeSizeName]float32{
			theme.SizeNameCaptionText:    13,
			theme.SizeNameSubHeadingText: 17,
			theme.SizeNameInputRadius:    8,
		},
	}
}

func (t *deltaTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	pair, ok := t.colors[name]
	if !ok {
		return t.Theme.Color(name, variant)
	}
	c := pair[0]
	if variant == theme.VariantDark {
		c = pair[1]
	}
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: uint8(c)}
}

// Font replaces Fyne's monospace font, whose underscores it cuts off at small sizes.
func (t *deltaTheme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return t.mono
	}
	return t.Theme.Font(style)
}

func (t *deltaTheme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := t.sizes[name]; ok {
		return size
	}
	return t.Theme.Size(name)
}

// Large is Theme with the text of a search box.
func Large() fyne.Theme {
	large := Theme().(*deltaTheme)
	large.sizes[theme.SizeNameText] = 18
	large.sizes[theme.SizeNameInnerPadding] = 10
	return large
}
