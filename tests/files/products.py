"""Small mission products, built to their documented layouts."""

import h5py
import numpy as np
from rasterio.crs import CRS


def write_emit(path, cube, lines=((1,),), samples=((1,),), **band_parameters):
    with h5py.File(path, "w") as file:
        file.attrs["geotransform"] = [1.0, 1, 0, 4, 0, -1]
        file.attrs["spatial_ref"] = np.bytes_(CRS.from_epsg(4326).to_wkt())
        file["reflectance"] = cube
        file["reflectance"].attrs["_FillValue"] = np.array([-9999], "f4")
        file["location/glt_y"], file["location/glt_x"] = np.array(lines, "i4"), np.array(samples, "i4")
        for name, values in band_parameters.items():
            file[f"sensor_band_parameters/{name}"] = values
    return path


def write_neon(path, cube, wavelengths, site="SJER"):
    with h5py.File(path, "w") as file:
        group = file.create_group(f"{site}/Reflectance")
        group.attrs["Band_Window_1_Nanometers"] = [1340, 1445]
        stored = group.create_dataset("Reflectance_Data", data=cube, compression="gzip")
        stored.attrs.update(Scale_Factor=10000.0, Data_Ignore_Value=-9999.0)
        group["Metadata/Spectral_Data/Wavelength"] = np.array(wavelengths, "f4")
        group["Metadata/Coordinate_System/EPSG Code"] = b"32633"
        group["Metadata/Coordinate_System/Map_Info"] = b"UTM, 1.0, 1.0, 500000.0, 5800000.0, 30.0, 30.0, 33, North, 0"
    return path
