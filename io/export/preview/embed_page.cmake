# Adds the pages of the preview and of a wedge to `target` as the strings that page_sources.h declares.
function(kiln_embed_preview_page target)
  # Scripts are joined in this order, into one scope.
  set(player math.js shot.js tracks.js framing.js camera.js shaders.js point_shaders.js gl.js stage.js trail.js
             surfaces.js skins.js sprites.js debris.js renderer.js timeline.js inspector.js player.js controls.js)
  set(PreviewMarkup page.html)
  set(PreviewStyle page.css)
  set(PreviewScript ${player} viewer.js sheet.js main.js)
  set(WedgeMarkup wedge/page.html)
  set(WedgeStyle page.css wedge/page.css)
  set(WedgeScript ${player} wedge/tile.js wedge/wall.js wedge/lists.js wedge/main.js)

  set(source "#include \"io/export/preview/page_sources.h\"\n")
  foreach(part PreviewMarkup PreviewStyle PreviewScript WedgeMarkup WedgeStyle WedgeScript)
    string(APPEND source "const std::string_view kiln::k${part} = R\"page(")
    foreach(name ${${part}})
      set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page/${name})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
      file(READ ${path} text)
      string(APPEND source "${text}")
    endforeach()
    string(APPEND source ")page\";\n")
  endforeach()

  # Markup that both pages have takes the place of a comment that names its file.
  foreach(name head.html choices.html transport.html)
    set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(REPLACE "<!-- ${name} -->\n" "${text}" source "${source}")
  endforeach()

  # GENERATE leaves an unchanged file alone, so configuring again compiles nothing.
  set_property(TARGET ${target} PROPERTY KILN_PREVIEW_SOURCE "${source}")
  file(GENERATE OUTPUT page_sources.cpp CONTENT "$<TARGET_PROPERTY:${target},KILN_PREVIEW_SOURCE>")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_sources.cpp)
endfunction()
