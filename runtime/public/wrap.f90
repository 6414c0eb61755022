! wrap.h for Fortran. Compile this file with the program, and link with -lwrapcc, which does nothing
! where nothing is being measured. Names lose their trailing blanks.
module wrap
  implicit none
  interface
    subroutine wrap_begin(name)
      character(*), intent(in) :: name
    end subroutine
    subroutine wrap_end(name)
      character(*), intent(in) :: name
    end subroutine
    subroutine wrap_pause()
    end subroutine
    subroutine wrap_resume()
    end subroutine
    subroutine wrap_name(object, name)
      use, intrinsic :: iso_c_binding, only: c_ptr
      type(c_ptr), intent(in) :: object
      character(*), intent(in) :: name
    end subroutine
    subroutine wrap_context(context)
      use, intrinsic :: iso_c_binding, only: c_ptr
      type(c_ptr), intent(out) :: context
    end subroutine
    subroutine wrap_adopt(context)
      use, intrinsic :: iso_c_binding, only: c_ptr
      type(c_ptr), intent(in) :: context
    end subroutine
    subroutine wrap_release()
    end subroutine
  end interface
end module
