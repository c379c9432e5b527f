# The same program against each of the two libraries.
add_executable(with-shared ${CMAKE_CURRENT_LIST_DIR}/consumer.cpp)
target_link_libraries(with-shared PRIVATE gpusort::gpusort)

add_executable(with-static ${CMAKE_CURRENT_LIST_DIR}/consumer.cpp)
target_link_libraries(with-static PRIVATE gpusort::static)
