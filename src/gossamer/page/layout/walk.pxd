# Where walk.py is compiled, its state is a C struct and its methods are C functions.
cimport cython

@cython.final
cdef class _Walk:
    cdef public dict substitutes
    cdef object _layout, _image, _whole, _kind
    cdef list _blocks, _parts, _spans, _open_spans, _counters, _grids
    cdef Py_ssize_t _linked, _links, _indent, _tables, _rank
    cdef tuple _quotes
    cdef str _bullet

    @cython.locals(parts=list, spans=list, opened=list, blocks=list, stack=list, special=dict, altered=set)
    @cython.locals(replaces_text=bint, data=str, tag=str, closing=str, start=Py_ssize_t)
    cdef run(self, children)
    cdef _add_inline(self, inline)
    cdef _open_block(self, element, str tag)
    cdef _open_item(self)
    cdef _close_block(self, element, str tag, Py_ssize_t start)
    cdef _separate(self)
    @cython.locals(parts=list, raw=str, first=Py_ssize_t)
    cdef _flush(self)
    cdef _block(self, str text, Py_ssize_t linked)
    @cython.locals(parts=list, spans=list)
    cdef _hand_out_spans(self, list blocks)

@cython.locals(walk=_Walk)
cpdef lay_out(root, only=*, without=*)
