# The script of three.js with its licence before it, from Debian's libjs-three or from any copy of the same release.
function(kiln_read_three_js result)
  find_file(KILN_THREE_JS three.min.js PATHS /usr/share/javascript/three)
  find_file(KILN_THREE_LICENCE copyright PATHS /usr/share/doc/libjs-three NO_DEFAULT_PATH)
  set(remedy "Install libjs-three, or set KILN_THREE_JS and KILN_THREE_LICENCE to three.min.js and LICENSE of r111.")
  if(NOT KILN_THREE_JS OR NOT KILN_THREE_LICENCE)
    message(FATAL_ERROR "The preview needs three.js. ${remedy}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${KILN_THREE_JS})
  file(READ ${KILN_THREE_JS} script)
  if(NOT script MATCHES "REVISION ?= ?[\"']111[\"']")  # the page extends the shaders of this release
    message(FATAL_ERROR "${KILN_THREE_JS} is not three.js r111. ${remedy}")
  endif()
  file(READ ${KILN_THREE_LICENCE} licence)
  # Debian's file also has the licences of files that are not embedded.
  if(licence MATCHES "Files: \\*\n(Copyright:[^\n]*).*\nLicense: Expat\n(( [^\n]*\n)+)")
    string(REPLACE "\n .\n" "\n\n" licence "${CMAKE_MATCH_1}\n\n${CMAKE_MATCH_2}")
  endif()
  set(${result} "/* three.js r111\n${licence}*/\n${script}" PARENT_SCOPE)
endfunction()

# Adds the pages of the preview, a wedge and an observer to `target` as the strings that page_sources.h declares.
function(kiln_embed_preview_page target)
  # Scripts are joined in this order, into one scope.
  set(player math.js meshes.js forces.js shot.js tracks.js framing.js camera.js paints.js shaders.js point_shaders.js
             looks.js poses.js solids.js planes.js characters.js surfaces.js skins.js sprites.js strokes.js overlays.js
             stage.js renderer.js timeline.js text.js legend.js inspector.js address.js player.js controls.js keys.js)
  set(PreviewMarkup page.html)
  set(PreviewStyle page.css)
  set(PreviewScript ${player} viewer.js sheet.js main.js)
  set(WedgeMarkup wedge/page.html)
  set(WedgeStyle page.css wedge/page.css)
  set(WedgeScript ${player} wedge/tile.js wedge/wall.js wedge/lists.js wedge/main.js)
  set(ObserverMarkup observer/page.html)
  set(ObserverStyle page.css observer/page.css)
  set(ObserverScript math.js meshes.js paints.js surfaces.js text.js keys.js observer/scenery.js observer/main.js)

  set(source "#include \"io/export/preview/page_sources.h\"\nusing namespace std::literals;\n")
  foreach(page Preview Wedge Observer)
    string(APPEND source "const kiln::PageSource kiln::k${page}Source{")
    foreach(part Markup Style Script)
      string(APPEND source "R\"page(")
      foreach(name ${${page}${part}})
        set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page/${name})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        file(READ ${path} text)
        string(APPEND source "${text}")
      endforeach()
      string(APPEND source ")page\"sv,")
    endforeach()
    string(APPEND source "};\n")
  endforeach()

  # Markup that the pages share takes the place of a comment that names its file.
  foreach(name head.html choices.html panel.html transport.html)
    set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(REPLACE "<!-- ${name} -->\n" "${text}" source "${source}")
  endforeach()

  kiln_read_three_js(three)
  string(APPEND source "const std::string_view kiln::kThreeScript = R\"page(${three})page\"sv;\n")

  # GENERATE leaves an unchanged file alone, so configuring again compiles nothing.
  set_property(TARGET ${target} PROPERTY KILN_PREVIEW_SOURCE "${source}")
  file(GENERATE OUTPUT page_sources.cpp CONTENT "$<TARGET_PROPERTY:${target},KILN_PREVIEW_SOURCE>")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_sources.cpp)
endfunction()
